//! Loading from a path. It is once for a process, so this is a program of its own.

use std::path::Path;
use std::process::Command;

use recsys::{Engine, Status};

#[test]
fn the_first_library_that_loads_stays() {
    let missing = recsys::load("./missing.so").unwrap_err();
    assert_eq!((missing.status(), missing.key()), (Status::NotFound, Some("./missing.so")));
    let foreign = recsys::load("libm.so.6").unwrap_err();
    assert_eq!(foreign.status(), Status::ForeignFile);
    assert!(foreign.message().contains("recsys_version"), "{foreign}");

    let mut pkg_config = Command::new("pkg-config");
    pkg_config.args(["--libs-only-L", "recsys"]).env("PKG_CONFIG_ALLOW_SYSTEM_LIBS", "1");
    let flag = String::from_utf8(pkg_config.output().unwrap().stdout).unwrap();
    let installed = Path::new(flag.trim().trim_start_matches("-L")).join("librecsys.so");
    let copy = format!("{}/librecsys-{}.so", env!("CARGO_TARGET_TMPDIR"), std::process::id());
    std::fs::copy(&installed, &copy).unwrap();
    recsys::load(&copy).unwrap();
    recsys::load(&copy).unwrap();
    std::fs::remove_file(&copy).unwrap();

    assert_eq!(Engine::in_memory(()).unwrap().describe().unwrap()["version"], recsys::version().unwrap());
    assert!(!std::fs::read_to_string("/proc/self/maps").unwrap().contains("/librecsys.so"));
    assert_eq!(recsys::load(&installed).unwrap_err().status(), Status::InvalidArgument);
}
