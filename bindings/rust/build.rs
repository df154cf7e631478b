//! Finds librecsys for the linker, unless it is to be loaded at run time.

fn main() {
    println!("cargo::rerun-if-changed=build.rs");
    if !cfg!(feature = "load")
        && let Err(error) = pkg_config::Config::new().atleast_version(env!("CARGO_PKG_VERSION")).probe("recsys")
    {
        eprintln!("{error}\nWith the feature \"load\", the library is needed only at run time.");
        std::process::exit(1);
    }
}
