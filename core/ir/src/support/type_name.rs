//! The names of Rust types, for messages.

/// The last segment of a type's path, and of each path in its parameters.
pub(crate) fn short_type_name<T: ?Sized>() -> String {
    without_paths(std::any::type_name::<T>())
}

/// This runs for each trait and interface of each op when a dialect is loaded, so it makes one pass.
fn without_paths(type_name: &str) -> String {
    let type_name = type_name.strip_prefix("dyn ").unwrap_or(type_name);
    let mut short = String::new();
    let mut segment_start = 0;
    for (at, byte) in type_name.bytes().enumerate() {
        if matches!(byte, b'<' | b',' | b' ') {
            short.push_str(&type_name[segment_start..=at]);
            segment_start = at + 1;
        } else if byte == b':' {
            segment_start = at + 1;
        }
    }
    short.push_str(&type_name[segment_start..]);
    if short.contains('\'') { short.replace("<'_>", "") } else { short }
}
