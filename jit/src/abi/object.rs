//! The layout of an object. A reference is its address, and null is 0.
//!
//! ```text
//! 0   class id (u32)      4   monitor count (u32)
//! 8   identity hash (u32) 12  array length (u32)
//! 16  fields or elements, each at its natural size and alignment; a reference takes 8 bytes
//! ```
//!
//! Sizes are multiples of [`ALIGNMENT`]. A new object is all zero, but for its class id and length.

/// Offset of the [`ClassId`](super::ClassId).
pub const CLASS: i32 = 0;
/// Offset of the number of times that the one thread holds the object's monitor.
pub const MONITOR: i32 = 4;
/// Offset of an array's length.
pub const LENGTH: i32 = 12;
/// Offset of the first field or element.
pub const DATA: i32 = 16;
/// Objects start at multiples of this.
pub const ALIGNMENT: i32 = 8;
