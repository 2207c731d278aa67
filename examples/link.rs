//! Links libfields.a: the generated C of the specs, compiled into the folder FIELDS.

fn main() {
    let folder = std::env::var("FIELDS").expect("FIELDS names the folder of libfields.a");
    println!("cargo::rerun-if-env-changed=FIELDS");
    println!("cargo::rerun-if-changed={folder}/libfields.a");
    println!("cargo::rustc-link-search={folder}");
    println!("cargo::rustc-link-lib=static=fields");
}
