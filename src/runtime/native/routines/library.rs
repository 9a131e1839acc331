//! The functions that routines jump to, in the convention of the code that calls them.

use crate::target::convention::Convention;

pub(super) struct Library {
    pub float_remainder: *const (),
    pub double_remainder: *const (),
    /// As C's `memset` and `memmove`.
    pub fill: *const (),
    pub copy: *const (),
}

macro_rules! remainder {
    ($abi:literal $ty:ty) => {{
        extern $abi fn remainder(dividend: $ty, divisor: $ty) -> $ty {
            dividend % divisor
        }
        remainder as *const ()
    }};
}

impl Library {
    /// None takes stack arguments, so on ARM64 the host's serve every system.
    pub fn following(convention: &Convention) -> Library {
        match convention.is_positional {
            #[cfg(target_arch = "x86_64")]
            true => Library::of_windows(),
            _ => Library {
                float_remainder: remainder!("C" f32),
                double_remainder: remainder!("C" f64),
                fill: libc::memset as *const (),
                copy: libc::memmove as *const (),
            },
        }
    }

    #[cfg(target_arch = "x86_64")]
    fn of_windows() -> Library {
        use libc::c_void;

        unsafe extern "win64" fn fill(to: *mut c_void, byte: i32, count: usize) {
            // SAFETY: the program vouches for its pointers, as when it calls C's function itself.
            unsafe { libc::memset(to, byte, count) };
        }
        unsafe extern "win64" fn copy(to: *mut c_void, from: *const c_void, count: usize) {
            // SAFETY: likewise.
            unsafe { libc::memmove(to, from, count) };
        }
        Library {
            float_remainder: remainder!("win64" f32),
            double_remainder: remainder!("win64" f64),
            fill: fill as *const (),
            copy: copy as *const (),
        }
    }
}
