//! Compares the declarations with the installed header. The C compiler judges: they are written out as C assertions.

use std::collections::BTreeSet;
use std::io::Write;
use std::process::{Command, Stdio};

use super::{CONSTANTS, FUNCTIONS, STRUCTS};

pub struct Struct {
    pub name: &'static str,
    pub size: usize,
    /// The name, type and offset of each.
    pub fields: &'static [(&'static str, &'static str, usize)],
}

pub struct Function {
    pub name: &'static str,
    pub arguments: &'static [&'static str],
    pub result: &'static str,
}

/// What `cc` prints for the header followed by `source`.
fn compile(flags: &[&str], source: &str) -> String {
    let includes = Command::new("pkg-config").args(["--cflags", "recsys"]).output().unwrap().stdout;
    let mut cc = Command::new("cc")
        .args(str::from_utf8(&includes).unwrap().split_whitespace())
        .args(flags)
        .args(["-include", "stddef.h", "-include", "recsys_c.h", "-xc", "-"])
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .stderr(Stdio::piped())
        .spawn()
        .unwrap();
    cc.stdin.take().unwrap().write_all(source.as_bytes()).unwrap();
    let output = cc.wait_with_output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8(output.stdout).unwrap()
}

fn c_type(rust: &str) -> String {
    match rust.split_once(char::is_whitespace) {
        Some(("*const", target)) => format!("{} const*", c_type(target.trim())),
        Some(("*mut", target)) => format!("{}*", c_type(target.trim())),
        _ => match rust {
            "" | "c_void" => "void",
            "c_char" => "char",
            "i32" => "int32_t",
            "i64" => "int64_t",
            "u32" => "uint32_t",
            "u64" => "uint64_t",
            "f32" => "float",
            "f64" => "double",
            "ArrowArrayStream" => "struct ArrowArrayStream",
            same => same,
        }
        .to_owned(),
    }
}

fn has_type(expression: &str, c_type: &str) -> String {
    format!("__builtin_types_compatible_p(__typeof__({expression}), {c_type})")
}

fn assert_in_c(conditions: impl IntoIterator<Item = String>) {
    let assertions: Vec<_> = conditions.into_iter().map(|it| format!("_Static_assert({it}, \"{it}\");\n")).collect();
    compile(&["-fsyntax-only"], &assertions.concat());
}

#[test]
fn constants_have_the_headers_values() {
    assert_in_c(CONSTANTS.iter().map(|(name, value)| format!("{name} == {value}")));
}

#[test]
fn structs_have_the_headers_layouts() {
    let mut conditions = Vec::new();
    for Struct { name, size, fields } in STRUCTS {
        conditions.push(format!("sizeof({name}) == {size}"));
        for (field, rust_type, offset) in *fields {
            let field = field.trim_start_matches("r#");
            conditions.push(format!("offsetof({name}, {field}) == {offset}"));
            conditions.push(has_type(&format!("(({name}*)0)->{field}"), &c_type(rust_type)));
        }
    }
    assert_in_c(conditions);
}

#[test]
fn functions_have_the_headers_signatures() {
    let signatures = FUNCTIONS.iter().map(|function| {
        let arguments: Vec<_> = function.arguments.iter().map(|argument| c_type(argument)).collect();
        let arguments = if arguments.is_empty() { "void".to_owned() } else { arguments.join(", ") };
        has_type(function.name, &format!("{}({arguments})", c_type(function.result)))
    });
    let aliases = [
        has_type("recsys_status", "int32_t"),
        has_type("recsys_progress_callback", "int32_t (*)(const recsys_progress*, void*)"),
    ];
    assert_in_c(signatures.chain(aliases));
}

#[test]
fn nothing_in_the_header_is_left_out() {
    let header = compile(&["-E", "-dD", "-P"], "");
    assert!(header.contains(concat!("#define RECSYS_VERSION \"", env!("CARGO_PKG_VERSION"), "\"")));

    // A function's name comes before "(", a struct's before " {", and a constant's before a number.
    let mut defined = BTreeSet::new();
    for (start, _) in header.match_indices("recsys_").chain(header.match_indices("RECSYS_")) {
        let length = header[start..].find(|c: char| !c.is_alphanumeric() && c != '_').unwrap();
        let (name, rest) = header[start..].split_at(length);
        if matches!(rest.as_bytes(), [b'(', ..] | [b' ', b'{' | b'0'..=b'9', ..]) && name != "RECSYS_ANSWER_ITEM" {
            defined.insert(name);
        }
    }
    let declared: BTreeSet<_> = (CONSTANTS.iter().map(|constant| constant.0))
        .chain(STRUCTS.iter().map(|it| it.name))
        .chain(FUNCTIONS.iter().map(|it| it.name))
        .collect();
    assert_eq!(defined.symmetric_difference(&declared).collect::<Vec<_>>(), [&""; 0]);
}
