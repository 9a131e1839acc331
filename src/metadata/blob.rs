//! A bounds-checked cursor over little-endian and compressed integers (ECMA-335 II.23.2).

use super::{MetadataError, Result};

#[derive(Clone)]
pub(crate) struct BlobReader<'a> {
    rest: &'a [u8],
    /// What is being read, for the error when it ends early.
    subject: &'static str,
}

impl<'a> BlobReader<'a> {
    pub fn new(bytes: &'a [u8], subject: &'static str) -> Self {
        Self { rest: bytes, subject }
    }

    pub fn rest(&self) -> &'a [u8] {
        self.rest
    }

    pub fn peek(&self) -> Option<u8> {
        self.rest.first().copied()
    }

    pub fn bytes(&mut self, count: usize) -> Result<&'a [u8]> {
        let (taken, rest) =
            self.rest.split_at_checked(count).ok_or(MetadataError::Truncated(self.subject))?;
        self.rest = rest;
        Ok(taken)
    }

    fn array<const N: usize>(&mut self) -> Result<[u8; N]> {
        let (taken, rest) =
            self.rest.split_first_chunk().ok_or(MetadataError::Truncated(self.subject))?;
        self.rest = rest;
        Ok(*taken)
    }

    pub fn u8(&mut self) -> Result<u8> {
        self.array().map(u8::from_le_bytes)
    }

    pub fn u16(&mut self) -> Result<u16> {
        self.array().map(u16::from_le_bytes)
    }

    pub fn u32(&mut self) -> Result<u32> {
        self.array().map(u32::from_le_bytes)
    }

    pub fn u64(&mut self) -> Result<u64> {
        self.array().map(u64::from_le_bytes)
    }

    pub fn compressed(&mut self) -> Result<u32> {
        self.compressed_with_width().map(|(value, _)| value)
    }

    /// The sign is rotated into the lowest bit.
    pub fn compressed_signed(&mut self) -> Result<i32> {
        let (rotated, bits) = self.compressed_with_width()?;
        let magnitude = (rotated >> 1) as i32;
        Ok(if rotated & 1 == 0 { magnitude } else { magnitude - (1 << (bits - 1)) })
    }

    fn compressed_with_width(&mut self) -> Result<(u32, u32)> {
        let first = self.u8()?;
        match first {
            0x00..=0x7F => Ok((first.into(), 7)),
            0x80..=0xBF => Ok((u32::from_be_bytes([0, 0, first & 0x3F, self.u8()?]), 14)),
            0xC0..=0xDF => {
                let [a, b, c] = self.array()?;
                Ok((u32::from_be_bytes([first & 0x1F, a, b, c]), 29))
            }
            _ => Err(MetadataError::Malformed(self.subject)),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn compressed_integers_of_each_width() {
        let read = |bytes: &[u8]| BlobReader::new(bytes, "blob").compressed();
        assert_eq!(read(&[0x7F]), Ok(0x7F));
        assert_eq!(read(&[0xAE, 0x57]), Ok(0x2E57));
        assert_eq!(read(&[0xDF, 0xFF, 0xFF, 0xFF]), Ok(0x1FFF_FFFF));
        assert_eq!(read(&[0xC0, 0x00]), Err(MetadataError::Truncated("blob")));
    }

    #[test]
    fn signed_integers_rotate_their_sign() {
        let read = |bytes: &[u8]| BlobReader::new(bytes, "blob").compressed_signed();
        assert_eq!(read(&[0x06]), Ok(3));
        assert_eq!(read(&[0x7B]), Ok(-3));
        assert_eq!(read(&[0x80, 0x01]), Ok(-8192));
        assert_eq!(read(&[0xC0, 0x00, 0x00, 0x01]), Ok(-268_435_456));
    }
}
