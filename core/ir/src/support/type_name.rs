//! The names of Rust types, for messages.

/// The last segment of a type's path, and of each path in its parameters.
pub(crate) fn short_type_name<T: ?Sized>() -> String {
    without_paths(std::any::type_name::<T>())
}

fn without_paths(type_name: &str) -> String {
    let pieces = type_name.trim_start_matches("dyn ").split_inclusive(['<', ',', ' ']);
    pieces.filter_map(|piece| piece.rsplit("::").next()).collect::<String>().replace("<'_>", "")
}
