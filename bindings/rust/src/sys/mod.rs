//! The C ABI. `abi.rs` declares it once, and the macros here turn that into functions that are linked or loaded, and
//! into the tables that `tests.rs` compares with the header.

#![allow(non_camel_case_types)]

macro_rules! constants {
    ($($name:ident: $type:ty = $value:literal;)*) => {
        $(pub const $name: $type = $value;)*

        #[cfg(test)]
        pub const CONSTANTS: &[(&str, u64)] = &[$((stringify!($name), $value)),*];
    };
}

macro_rules! handles {
    ($($name:ident),*) => {$(
        #[repr(C)]
        pub struct $name {
            _opaque: [u8; 0],
        }
    )*};
}

macro_rules! structs {
    ($(struct $name:ident { $($field:ident: $type:ty,)* })*) => {
        $(
            #[repr(C)]
            pub struct $name {
                $(pub $field: $type,)*
            }
        )*

        #[cfg(test)]
        pub const STRUCTS: &[super::tests::Struct] = &[$(super::tests::Struct {
            name: stringify!($name),
            size: size_of::<$name>(),
            fields: &[$((stringify!($field), stringify!($type), std::mem::offset_of!($name, $field))),*],
        }),*];
    };
}

macro_rules! functions {
    ($(fn $name:ident($($argument:ident: $type:ty),*) $(-> $result:ty)?;)*) => {
        #[cfg(not(feature = "load"))]
        unsafe extern "C" {
            $(pub fn $name($($argument: $type),*) $(-> $result)?;)*
        }

        #[cfg(feature = "load")]
        pub struct Functions {
            $(pub $name: unsafe extern "C" fn($($type),*) $(-> $result)?,)*
        }

        #[cfg(feature = "load")]
        impl Functions {
            /// # Safety
            ///
            /// `library` is librecsys if it has these names, and stays loaded for as long as they are called.
            pub unsafe fn find(library: &libloading::Library) -> Result<Self, libloading::Error> {
                // SAFETY: the caller's promise.
                unsafe { Ok(Self { $($name: *library.get(stringify!($name))?,)* }) }
            }
        }

        $(
            #[cfg(feature = "load")]
            #[inline]
            #[allow(clippy::too_many_arguments)]
            pub unsafe fn $name($($argument: $type),*) $(-> $result)? {
                // SAFETY: the caller keeps the C function's contract.
                unsafe { (super::loader::functions().$name)($($argument),*) }
            }
        )*

        #[cfg(test)]
        pub const FUNCTIONS: &[super::tests::Function] = &[$(super::tests::Function {
            name: stringify!($name),
            arguments: &[$(stringify!($type)),*],
            result: stringify!($($result)?),
        }),*];
    };
}

mod abi;
#[cfg(feature = "load")]
pub mod loader;
#[cfg(test)]
mod tests;

pub use abi::*;

/// Comes before any call that takes no handle. A handle proves that the library is there.
pub fn require_library() -> crate::Result<()> {
    #[cfg(feature = "load")]
    loader::load_default()?;
    Ok(())
}
