//! `Math`, `Float` and `Double`. The functions come from `libm`, so they give the same bits on every host.

use super::Native;
use crate::runtime::{Flow, InterpreterFrame, Runtime};
use jitfuzz_classfile::Kind;
use std::fmt::LowerExp;
use std::str::FromStr;

/// A native that passes the `double`s in these slots to a function.
macro_rules! of_doubles {
    ($function:path, $($slot:literal),+) => {
        |runtime, frame| Ok($function($(runtime.double(frame, $slot)),+).to_bits())
    };
}

pub(super) fn math(name: &str, descriptor: &str) -> Option<Native> {
    Some(match name {
        "sqrt" => of_doubles!(libm::sqrt, 0),
        "cbrt" => of_doubles!(libm::cbrt, 0),
        "sin" => of_doubles!(libm::sin, 0),
        "cos" => of_doubles!(libm::cos, 0),
        "tan" => of_doubles!(libm::tan, 0),
        "asin" => of_doubles!(libm::asin, 0),
        "acos" => of_doubles!(libm::acos, 0),
        "atan" => of_doubles!(libm::atan, 0),
        "sinh" => of_doubles!(libm::sinh, 0),
        "cosh" => of_doubles!(libm::cosh, 0),
        "tanh" => of_doubles!(libm::tanh, 0),
        "exp" => of_doubles!(libm::exp, 0),
        "expm1" => of_doubles!(libm::expm1, 0),
        "log" => of_doubles!(libm::log, 0),
        "log10" => of_doubles!(libm::log10, 0),
        "log1p" => of_doubles!(libm::log1p, 0),
        "atan2" => of_doubles!(libm::atan2, 0, 2),
        "pow" => of_doubles!(pow, 0, 2),
        "hypot" => of_doubles!(libm::hypot, 0, 2),
        "IEEEremainder" => of_doubles!(libm::remainder, 0, 2),
        "fma" if descriptor == "(DDD)D" => of_doubles!(libm::fma, 0, 2, 4),
        "fma" => |runtime, frame| {
            let [a, b, c] = [0, 1, 2].map(|slot| runtime.float(frame, slot));
            Ok(libm::fmaf(a, b, c).to_bits().into())
        },
        _ => return None,
    })
}

/// Where C gives 1 for a base of ±1, Java gives NaN.
fn pow(base: f64, exponent: f64) -> f64 {
    if base.abs() == 1.0 && !exponent.is_finite() {
        f64::NAN
    } else {
        libm::pow(base, exponent)
    }
}

pub(super) fn float(name: &str) -> Option<Native> {
    Some(match name {
        "floatToIntBits" => |runtime, frame| {
            let value = runtime.float(frame, 0);
            Ok(if value.is_nan() {
                0x7fc0_0000
            } else {
                value.to_bits().into()
            })
        },
        "floatToRawIntBits" => |runtime, frame| {
            runtime.run.observed.nan_bits |= runtime.float(frame, 0).is_nan();
            Ok(runtime.bits(frame, 0, Kind::Float))
        },
        "intBitsToFloat" => |runtime, frame| Ok(runtime.bits(frame, 0, Kind::Int)),
        "toString" => |runtime, frame| {
            let text = decimal(runtime.float(frame, 0));
            runtime.string_result(Some(&text))
        },
        "parseDecimal" => |runtime, frame| {
            // SAFETY: its argument is a string.
            let value: f32 = unsafe { parse(runtime, frame) }?;
            Ok(value.to_bits().into())
        },
        _ => return None,
    })
}

pub(super) fn double(name: &str) -> Option<Native> {
    Some(match name {
        "doubleToLongBits" => |runtime, frame| {
            let value = runtime.double(frame, 0);
            Ok(if value.is_nan() {
                0x7ff8_0000_0000_0000
            } else {
                value.to_bits()
            })
        },
        "doubleToRawLongBits" => |runtime, frame| {
            runtime.run.observed.nan_bits |= runtime.double(frame, 0).is_nan();
            Ok(runtime.bits(frame, 0, Kind::Double))
        },
        "longBitsToDouble" => |runtime, frame| Ok(runtime.bits(frame, 0, Kind::Long)),
        "toString" => |runtime, frame| {
            let text = decimal(runtime.double(frame, 0));
            runtime.string_result(Some(&text))
        },
        "parseDecimal" => |runtime, frame| {
            // SAFETY: its argument is a string.
            let value: f64 = unsafe { parse(runtime, frame) }?;
            Ok(value.to_bits())
        },
        _ => return None,
    })
}

/// # Safety
/// The frame's first argument must be a string.
unsafe fn parse<T: FromStr>(runtime: &mut Runtime, frame: InterpreterFrame) -> Flow<T> {
    // SAFETY: the caller's promise.
    let text = unsafe {
        let string = runtime.object(frame, 0)?;
        runtime.text(string)
    };
    text.parse()
        .map_err(|_| runtime.raise("java/lang/NumberFormatException", Some(&text)))
}

/// Formats as `Double.toString` does since JDK 19. Of the shortest decimals that round to the value it takes the
/// nearest, but it always considers at least two digits.
fn decimal(value: impl LowerExp) -> String {
    let shortest = format!("{value:e}");
    let text = if shortest.contains('.') {
        shortest
    } else {
        format!("{value:.1e}")
    };
    let Some((mantissa, exponent)) = text.split_once('e') else {
        return text.replace("inf", "Infinity");
    };
    let (sign, magnitude) = mantissa.split_at(usize::from(mantissa.starts_with('-')));
    let digits = magnitude.replace('.', "");
    match exponent.parse::<isize>().expect("an exponent is a number") {
        power @ -3..0 => format!(
            "{sign}0.{}{}",
            "0".repeat(power.unsigned_abs() - 1),
            digits.trim_end_matches('0')
        ),
        power @ 0..7 => {
            let whole = power as usize + 1;
            let padded = format!("{digits:0<width$}", width = whole + 1);
            format!("{sign}{}.{}", &padded[..whole], &padded[whole..])
        }
        _ => format!("{mantissa}E{exponent}"),
    }
}

#[cfg(test)]
mod tests {
    use super::decimal;

    #[test]
    fn floats_print_as_in_java() {
        let doubles = [
            0.0,
            -0.0,
            1.0,
            100.0,
            -12.5,
            0.001,
            0.00099,
            9999999.0,
            1e7,
            2e23,
            5e-324,
            f64::MAX,
            f64::NAN,
        ];
        let expected = "0.0 -0.0 1.0 100.0 -12.5 0.001 9.9E-4 9999999.0 1.0E7 2.0E23 4.9E-324 1.7976931348623157E308 NaN";
        assert_eq!(doubles.map(decimal).join(" "), expected);
        let floats = [0.1, 1e-45, 1.0e10, f32::NEG_INFINITY];
        assert_eq!(
            floats.map(decimal).join(" "),
            "0.1 1.4E-45 1.0E10 -Infinity"
        );
    }
}
