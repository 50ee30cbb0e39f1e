//! The bytes of a glTF file's buffers.

use std::borrow::Cow;

use super::container;
use super::schema::{Buffer, Root, item};
use crate::import::problem::{Fault, Within};
use crate::import::reading::Reading;

/// The file's own, and then those that compressed data were decoded into.
pub(super) type Buffers<'a> = Vec<Cow<'a, [u8]>>;

/// `binary` is a GLB's binary chunk.
pub(super) fn load<'a>(
    root: &Root,
    binary: Option<&'a [u8]>,
    reading: &mut Reading<'_>,
) -> Result<Buffers<'a>, Fault> {
    let mut load = |index: usize, buffer: &Buffer| {
        let is_fallback = buffer.extensions.meshopt().is_some_and(|it| it.fallback);
        let bytes = match (&buffer.uri, binary) {
            _ if is_fallback && cfg!(feature = "meshopt") => return Ok(Cow::default()),
            (Some(uri), _) => Cow::Owned(container::resolve(uri, reading)?),
            (None, Some(binary)) if index == 0 => Cow::Borrowed(binary),
            // A stand-in for what an extension compresses. A view of it is an error.
            (None, _) => return Ok(Cow::default()),
        };
        let (declared, held) = (buffer.byte_length, bytes.len());
        if held < declared {
            return Err(Fault::malformed(format_args!(
                "it is truncated: byteLength is {declared}, but it holds {held}"
            )));
        }
        Ok(bytes)
    };
    (root.buffers.iter().enumerate())
        .map(|(index, buffer)| load(index, buffer).within("buffer", index))
        .collect()
}

pub(super) fn slice<'a>(
    buffers: &'a Buffers<'_>,
    buffer: Option<usize>,
    offset: usize,
    length: usize,
) -> Result<&'a [u8], Fault> {
    let rest = item(buffers, "buffer", buffer)?.get(offset..);
    rest.and_then(|rest| rest.get(..length))
        .ok_or_else(|| Fault::malformed("it runs past the end of its buffer"))
}
