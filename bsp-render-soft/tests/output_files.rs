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

#[test]
fn a_closed_pipe_for_messages_does_not_stop_the_run() {
    let (folder, (reader, writer)) = (TempDir::new().unwrap(), std::io::pipe().unwrap());
    drop(reader);
    let status = command(&folder, "-v --check -o a.png")
        .stderr(writer)
        .status();
    assert!(status.unwrap().success());
    assert_eq!(names(&folder), ["a.png"]);
}

/// Starts a long run in a folder that holds `a.gif`, and sends it these signals once it is writing.
/// `env` sets what becomes of SIGHUP, whatever the tests were started with.
#[cfg(target_os = "linux")]
fn signal_that_ends(hang_up: &str, output: &str, signals: &[i32]) -> Option<i32> {
    use std::os::unix::process::ExitStatusExt;
    use std::{thread, time::Duration};

    let folder = TempDir::new().unwrap();
    fs::write(folder.path().join("a.gif"), "earlier").unwrap();
    let run = command(&folder, &format!("--frames 100000 -o {output}"));
    let mut child = Command::new("env")
        .current_dir(&folder)
        .arg(format!("--{hang_up}-signal=HUP"))
        .arg(run.get_program())
        .args(run.get_args())
        .spawn()
        .unwrap();
    while names(&folder).len() == 1 {
        assert!(child.try_wait().unwrap().is_none());
        thread::sleep(Duration::from_millis(5));
    }
    for signal in signals {
        let kill = format!("kill -{signal} {}", child.id());
        let sent = Command::new("sh").args(["-c", &kill]).status();
        assert!(sent.unwrap().success());
        thread::sleep(Duration::from_millis(100));
    }
    let ended_by = child.wait().unwrap().signal();
    assert_eq!(names(&folder), ["a.gif"]);
    assert_eq!(fs::read(folder.path().join("a.gif")).unwrap(), b"earlier");
    ended_by
}

#[cfg(target_os = "linux")]
#[test]
fn an_interrupted_run_leaves_the_folder_as_it_was() {
    for (output, signal) in [("a.gif", 2), ("a%d.png", 2), ("a%d.svg", 15), ("a.gif", 1)] {
        assert_eq!(signal_that_ends("default", output, &[signal]), Some(signal));
    }
}

#[cfg(target_os = "linux")]
#[test]
fn a_run_under_nohup_outlives_its_terminal() {
    assert_eq!(signal_that_ends("ignore", "a.gif", &[1, 15]), Some(15));
}
