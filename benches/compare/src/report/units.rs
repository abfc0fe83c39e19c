//! Numbers as people read them.

pub fn time(seconds: f64) -> String {
    let (value, unit) = match seconds {
        ..0.9995e-6 => (seconds * 1e9, "ns"),
        ..0.9995e-3 => (seconds * 1e6, "µs"),
        ..0.9995 => (seconds * 1e3, "ms"),
        _ => (seconds, "s"),
    };
    format!("{} {unit}", three_digits(value))
}

pub fn ratio(ratio: f64) -> String {
    format!("{}×", three_digits(ratio))
}

pub fn three_digits(value: f64) -> String {
    match value {
        ..9.995 => format!("{value:.2}"),
        ..99.95 => format!("{value:.1}"),
        _ => format!("{value:.0}"),
    }
}
