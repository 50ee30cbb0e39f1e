//! A text file's geometry has the precision that its digits show.

use bsp_geom::Precision;

use crate::*;

type Writer = fn(f64) -> String;

/// The precision of a file of these coordinates, which must be the same in every format.
#[track_caller]
fn precision_of(words: &[String]) -> Precision {
    let rows: Vec<_> = words.chunks(3).map(|it| it.join(" ") + "\n").collect();
    let obj: String = rows.iter().map(|row| format!("v {row}")).collect();
    let vertices = ply::VERTICES.replace('3', &rows.len().to_string());
    let ply = ply::ascii(&vertices, &rows.concat());
    let corners: String = rows.iter().map(|row| format!("vertex {row}")).collect();
    let stl =
        format!("solid\nfacet normal 0 0 0\nouter loop\n{corners}endloop\nendfacet\nendsolid");
    let [obj, ply, stl] = [("a.obj", obj), ("a.ply", ply), ("a.stl", stl)]
        .map(|(name, text)| model(name, text).geometries[0].precision);
    assert_eq!([ply, stl], [obj; 2]);
    obj
}

#[track_caller]
fn precision_of_text(text: &str) -> Precision {
    precision_of(&text.split(' ').map(str::to_owned).collect::<Vec<_>>())
}

/// Coordinates all over a box of this half-size.
fn scattered(vertices: u32, size: f64, write: Writer) -> Vec<String> {
    let values = (1..=3 * vertices).map(|i| (f64::from(i) * 1.7).sin() * size);
    values.map(write).collect()
}

/// As `%g`: six significant digits, without trailing zeros.
fn general(value: f64) -> String {
    format!("{value:.5e}").parse::<f64>().unwrap().to_string()
}

#[test]
fn fixed_places_are_found_with_or_without_trailing_zeros() {
    let writers: [(Writer, i8); 4] = [
        (|it| format!("{it:.6}"), 6),
        (|it| format!("{it:.6}").trim_end_matches('0').to_owned(), 6),
        (|it| format!("{it:+012.4}"), 4),
        (|it| format!("{it:.10}"), 10),
    ];
    for (write, places) in writers {
        for (vertices, size) in [(8, 0.9), (8, 700.0), (5000, 3.0), (100, 5e4)] {
            let found = precision_of(&scattered(vertices, size, write));
            assert_eq!(found, Precision::decimals(places), "{}", write(size / 3.0));
        }
    }
}

#[test]
fn rounding_shows_through_the_zeros_of_a_later_writer() {
    let writers: [(Writer, Writer); 4] = [
        (|it| format!("{it:.3}"), |it| format!("{it:.6}")),
        (|it| format!("{it:.4}"), |it| format!("{it:.6e}")),
        (|it| format!("{it:.6}"), |it| format!("{it:.8}")),
        (general, |it| format!("{it:.12}")),
    ];
    for (first, later) in writers {
        let words = scattered(8, 3.0, first);
        let padded = Vec::from_iter(words.iter().map(|it| later(it.parse().unwrap())));
        assert_eq!(precision_of(&padded), precision_of(&words), "{padded:?}");
    }
}

#[test]
fn typed_numbers_are_exact_to_their_last_zero() {
    // Sloping sheets that are a thousandth apart, and a plan in hundredths.
    let sheets = (0..30).flat_map(|i| [0.125, 0.375, 1.0 + f64::from(i) / 1000.0]);
    let plan = (0..90).map(|i| f64::from(i * i) / 100.0);
    for numbers in [Vec::from_iter(sheets), plan.collect()] {
        let words = Vec::from_iter(numbers.iter().map(|it| format!("{it:.6}")));
        assert_eq!(precision_of(&words), Precision::decimals(6));
    }
}

#[test]
fn significant_digits_are_found_in_either_notation() {
    let writers: [(Writer, i8); 3] = [
        (general, 6),
        (|it| format!("{it:.6e}"), 7),
        (|it| format!("{it:.5E}"), 6),
    ];
    for (write, digits) in writers {
        for (vertices, size) in [(8, 3.0), (8, 300.0), (5000, 3e-4), (100, 3e4)] {
            let found = precision_of(&scattered(vertices, size, write));
            assert_eq!(
                found,
                found.max(Precision::digits(digits)),
                "{}",
                write(size / 3.0)
            );
            assert_ne!(found, found.max(Precision::digits(digits - 1)));
        }
    }
}

#[test]
fn single_precision_shows_through_any_number_of_digits() {
    let writers: [Writer; 5] = [
        |it| (it as f32).to_string(),
        |it| f64::from(it as f32).to_string(),
        |it| format!("{:.6}", it as f32),
        |it| format!("{:.8e}", it as f32),
        |it| format!("{:.18e}", it as f32),
    ];
    for write in writers {
        let found = precision_of(&scattered(20, 900.0, write));
        assert_eq!(
            found,
            found.max(Precision::Single),
            "{}",
            write(100.0 / 3.0)
        );
    }
}

#[test]
fn full_digits_lose_nothing_even_late_in_a_file() {
    let full = scattered(20, 3.0, |it| it.to_string());
    assert_eq!(precision_of(&full), Precision::Double);
    let rounded = scattered(3000, 3.0, |it| format!("{it:.6}"));
    assert_eq!(precision_of(&[rounded, full].concat()), Precision::Double);
}

#[test]
fn a_few_rounded_numbers_count_after_any_number_of_exact_ones() {
    let mut words = scattered(3000, 100.0, |it| format!("{:.6}", it.round()));
    words.extend(["0.866025", "0.500000", "0.000000"].map(str::to_owned));
    assert_eq!(precision_of(&words), Precision::decimals(6));
}

#[test]
fn the_last_digit_counts_if_it_is_a_hundredth_or_finer_and_the_model_spans_200_of_them() {
    for (text, expected) in [
        ("0 0 0 2.01 0 0 0 0 0", Precision::decimals(2)),
        ("0 0 0 1.99 0 0 0 0 0", Precision::Double),
        ("0 0 0 0.250000 0 0 0 0 0", Precision::decimals(6)),
        ("512345.01 0 0 512346.5 0 0 512346 0 0", Precision::Double),
        (
            "-0.5 0.5 0.001 0.5 0.5 0.002 1e6 0 0",
            Precision::decimals(3),
        ),
        ("-900.1 0 0 12.3 45.6 78.9 0 0 0", Precision::Double),
        ("-900.000 0 0 123.000 456 789 0 0 0", Precision::Double),
    ] {
        assert_eq!(precision_of_text(text), expected, "{text}");
    }
}

#[test]
fn a_surveys_whole_coordinates_do_not_take_the_relative_rounding_of_its_heights() {
    let found =
        precision_of_text("500000 5000000 12.345678329467773 500001 5000000 0.5 500000 5000001 1");
    assert!((4e-7..1e-6).contains(&found.rounding(5e6)), "{found:?}");
}
