//! What a model may read besides itself.

use std::fs;

use bsp_render_soft::import::{Cause, Options};
use tempfile::TempDir;

use crate::*;

/// A folder `model`, and beside it a folder `private`. Each has a library that defines `m`.
fn site() -> TempDir {
    let site = TempDir::new().unwrap();
    for library in ["model/Sub Folder/Own.MTL", "private/other.mtl"] {
        let path = site.path().join(library);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, "newmtl m\nKd 1 0 0").unwrap();
    }
    site
}

/// Loads a model that names `library`. Returns why the library was not used, if it was not.
fn refusal(site: &TempDir, library: &str, options: &Options) -> Option<Cause> {
    let path = site.path().join("model/a.obj");
    fs::write(&path, format!("mtllib {library}\nusemtl m\n{TRIANGLE_OBJ}")).unwrap();
    let imported = import::load(path, options).unwrap();
    assert_eq!(
        imported.model.materials[0].color.g == 0.0,
        imported.warnings.is_empty()
    );
    imported
        .warnings
        .into_iter()
        .next()
        .map(|warning| warning.cause)
}

#[test]
fn names_written_on_windows_are_found() {
    let site = site();
    fs::write(site.path().join("model/beside.mtl"), "newmtl m\nKd 1 0 0").unwrap();
    for library in [
        r".\sub folder\own.mtl",
        r"C:\Users\someone\beside.mtl",
        "../model/beside.mtl",
    ] {
        assert!(
            refusal(&site, library, &Options::default()).is_none(),
            "{library}"
        );
    }
}

#[test]
fn another_folder_is_read_only_where_it_is_allowed() {
    let site = site();
    let private = site.path().canonicalize().unwrap().join("private");
    let mut ways = vec![
        "../private/other.mtl".to_owned(),
        private.join("other.mtl").display().to_string(),
    ];
    #[cfg(unix)]
    for (target, link, way) in [
        ("../private", "dir", "dir/other.mtl"),
        ("../private/other.mtl", "l.mtl", "l.mtl"),
    ] {
        std::os::unix::fs::symlink(target, site.path().join("model").join(link)).unwrap();
        ways.push(way.to_owned());
    }
    let mut allowing = Options::default();
    allowing.allowed_folders.push(private);
    for way in ways {
        assert!(
            matches!(
                refusal(&site, &way, &Options::default()),
                Some(Cause::OutsideFolder)
            ),
            "{way}"
        );
        assert!(refusal(&site, &way, &allowing).is_none(), "{way}");
    }
}

#[test]
fn a_url_is_never_followed() {
    let server = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
    server.set_nonblocking(true).unwrap();
    let url = format!("http://{}/a.mtl", server.local_addr().unwrap());
    assert!(matches!(
        refusal(&site(), &url, &Options::default()),
        Some(Cause::Unsupported(_))
    ));
    assert_eq!(server.accept().unwrap_err().kind(), ErrorKind::WouldBlock);
}

#[cfg(unix)]
#[test]
fn only_regular_files_are_opened() {
    let site = site();
    let pipe = site.path().join("model/pipe.mtl");
    assert!(
        std::process::Command::new("mkfifo")
            .arg(pipe)
            .status()
            .unwrap()
            .success()
    );
    let cause = refusal(&site, "pipe.mtl", &Options::default()).unwrap();
    assert_eq!(cause.to_string(), "it is not a regular file");
}
