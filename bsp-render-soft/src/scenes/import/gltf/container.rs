//! Where a glTF file's bytes are: in GLB chunks, in data URIs or in other files.

use data_url::DataUrl;
use percent_encoding::percent_decode_str;

use crate::import::problem::Fault;
use crate::import::reading::Reading;

/// The JSON, and the binary chunk if the file is a GLB that has one.
pub(super) fn split(bytes: &[u8]) -> Result<(&[u8], Option<&[u8]>), Fault> {
    let Some(mut rest) = bytes.strip_prefix(b"glTF") else {
        return Ok((bytes, None));
    };
    let (version, length) = (word(&mut rest)?, word(&mut rest)? as usize);
    if version != 2 {
        return Err(Fault::unsupported(format_args!("GLB version {version}")));
    }
    let mut rest = bytes.get(12..length).ok_or_else(|| {
        let held = bytes.len();
        Fault::malformed(format_args!(
            "it is truncated or corrupt: the header says {length} bytes, but it holds {held}"
        ))
    })?;
    let json = chunk(&mut rest, b"JSON")?
        .ok_or_else(|| Fault::malformed("its first chunk is not JSON"))?;
    let binary = if rest.is_empty() {
        None
    } else {
        chunk(&mut rest, b"BIN\0")?
    };
    Ok((json, binary))
}

fn word(rest: &mut &[u8]) -> Result<u32, Fault> {
    let (&word, after) = rest
        .split_first_chunk()
        .ok_or_else(|| Fault::malformed("it is truncated"))?;
    *rest = after;
    Ok(u32::from_le_bytes(word))
}

/// Takes the next chunk, and returns it if it is of this kind.
fn chunk<'a>(rest: &mut &'a [u8], kind: &[u8; 4]) -> Result<Option<&'a [u8]>, Fault> {
    let (length, found) = (word(rest)?, word(rest)?);
    let data = rest.split_off(..length as usize).ok_or_else(|| {
        Fault::malformed(format_args!(
            "a chunk of {length} bytes runs past the end of the file"
        ))
    })?;
    Ok((found.to_le_bytes() == *kind).then_some(data))
}

/// The name of the file that `uri` refers to, unless it holds the data itself.
pub(super) fn file_name(uri: &str) -> Option<String> {
    let embedded = uri
        .get(..5)
        .is_some_and(|scheme| scheme.eq_ignore_ascii_case("data:"));
    (!embedded).then(|| percent_decode_str(uri).decode_utf8_lossy().into_owned())
}

pub(super) fn resolve(uri: &str, reading: &mut Reading<'_>) -> Result<Vec<u8>, Fault> {
    if let Some(name) = file_name(uri) {
        return reading.fetch(&name);
    }
    let decoded = DataUrl::process(uri)
        .ok()
        .and_then(|url| url.decode_to_vec().ok());
    decoded
        .map(|(bytes, _)| bytes)
        .ok_or_else(|| Fault::malformed("its data URI is corrupt"))
}
