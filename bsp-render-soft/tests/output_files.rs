//! The names, the timing and the tidiness of what the program writes.

#![cfg(feature = "cli")]

use std::fs::{self, File};
use std::process::Command;

use tempfile::TempDir;

fn command(folder: &TempDir, arguments: &str) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_bsp-render"));
    command
        .current_dir(folder)
        .args(["--demo", "panes", "--size", "16x16"]);
    command.args(arguments.split(' '));
    command
}

fn run(arguments: &str) -> TempDir {
    let folder = TempDir::new().unwrap();
    assert!(command(&folder, arguments).status().unwrap().success());
    folder
}

fn names(folder: &TempDir) -> Vec<String> {
    let entries = fs::read_dir(folder).unwrap();
    let mut names: Vec<_> = entries
        .map(|it| it.unwrap().file_name().into_string().unwrap())
        .collect();
    names.sort();
    names
}

#[test]
fn a_percent_sign_before_a_word_is_part_of_the_name() {
    assert_eq!(names(&run("-o 50%done.png")), ["50%done.png"]);
    assert_eq!(names(&run("--frames 2 -o 50%done.png")), ["50%done.png"]);
    assert_eq!(
        names(&run("--frames 2 -o %d-50%done.png")),
        ["0-50%done.png", "1-50%done.png"]
    );
    assert_eq!(names(&run("-o %02dleft.png")), ["00left.png"]);
}

#[test]
fn a_gif_lasts_as_long_as_its_frames_at_any_rate() {
    for fps in [24, 50, 60, 144] {
        let folder = run(&format!("--frames {fps} --fps {fps} --orbit 1 -o a.gif"));
        let decoder = gif::Decoder::new(File::open(folder.path().join("a.gif")).unwrap()).unwrap();
        let delays: Vec<_> = decoder.into_iter().map(|it| it.unwrap().delay).collect();
        assert!(delays.iter().sum::<u16>().abs_diff(100) <= 1, "{delays:?}");
        assert!(
            delays.iter().all(|delay| (2..=5).contains(delay)),
            "{delays:?}"
        );
    }
}

#[cfg(unix)]
#[test]
fn an_interrupted_run_leaves_the_folder_as_it_was() {
    use std::os::unix::process::ExitStatusExt;

    for (output, signal) in [("a.gif", 2), ("a%d.png", 2), ("a%d.svg", 15)] {
        let folder = TempDir::new().unwrap();
        fs::write(folder.path().join("a.gif"), "earlier").unwrap();
        let mut child = command(&folder, &format!("--frames 100000 -o {output}"))
            .spawn()
            .unwrap();
        while names(&folder).len() == 1 {
            assert!(child.try_wait().unwrap().is_none());
            std::thread::sleep(std::time::Duration::from_millis(5));
        }
        let kill = format!("kill -{signal} {}", child.id());
        assert!(
            Command::new("sh")
                .args(["-c", &kill])
                .status()
                .unwrap()
                .success()
        );
        assert_eq!(child.wait().unwrap().signal(), Some(signal));
        assert_eq!(names(&folder), ["a.gif"]);
        assert_eq!(fs::read(folder.path().join("a.gif")).unwrap(), b"earlier");
    }
}
