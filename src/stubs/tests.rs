use super::image::Image;
use super::reader::{Descriptor, Precode, ReadError};
use super::*;

const TARGETS: [Target; 2] = [Target::X64, Target::Arm64];
const METHOD_DESC: u64 = 0x7F00_5000_0040;
const ELSEWHERE: u64 = 0x7F00_6000_0000;

/// A process of one target, whose runtime publishes one version of the contract.
struct Process {
    version: u32,
    image: Image,
}

impl Process {
    /// Every target, with each of these versions.
    fn each(versions: impl IntoIterator<Item = u32>) -> impl Iterator<Item = Process> {
        let of = |version| TARGETS.map(|target| Process { version, image: Image::new(target) });
        versions.into_iter().flat_map(of)
    }

    fn stub(&mut self, kind: u8, secret_param: u64) -> u64 {
        self.image.add_stub(StubData { secret_param, target: ELSEWHERE, kind: kind.into() })
    }

    fn read(&self, entry_point: u64) -> Result<(PrecodeKind, u64), ReadError> {
        let descriptor = Descriptor::new(self.version, self.image.target, CODE_PAGE_SIZE);
        let Precode { kind, data, method_desc } = descriptor.read(&self.image, entry_point)?;
        assert_eq!(data, entry_point + 0x4000);
        Ok((kind, method_desc))
    }
}

#[test]
fn a_fixup_precode_gives_its_method_in_every_version() {
    for mut process in Process::each(1..=3) {
        let precode = process.image.add_fixup(METHOD_DESC, ELSEWHERE);
        assert_eq!(process.read(precode), Ok((PrecodeKind::Fixup, METHOD_DESC)));
    }
}

#[test]
fn a_stub_precode_goes_by_the_type_byte_of_its_version() {
    for mut process in Process::each(1..=3) {
        let old = if process.image.target == Target::X64 { 0x4C } else { 0x4A };
        let (right, wrong) = if process.version == 3 { (3, old) } else { (old, 3) };
        let (precode, stranger) = (process.stub(right, METHOD_DESC), process.stub(wrong, 0));
        assert_eq!(process.read(precode), Ok((PrecodeKind::Stub, METHOD_DESC)));
        assert_eq!(process.read(stranger), Err(ReadError::UnknownType(wrong)));
    }
}

#[test]
fn an_import_precode_gives_its_method_in_every_version() {
    for mut process in Process::each(1..=3) {
        let precode = process.stub(5, METHOD_DESC);
        assert_eq!(process.read(precode), Ok((PrecodeKind::PInvokeImport, METHOD_DESC)));
    }
}

#[test]
fn a_swapping_precode_gives_its_method_from_version_2_on() {
    for mut process in Process::each(1..=3) {
        let data = process.image.add_words(&[ELSEWHERE, METHOD_DESC]);
        let precode = process.stub(8, data);
        let expected = match process.version {
            1 => Err(ReadError::NotInVersion1),
            _ => Ok((PrecodeKind::ThisPtrRetBuf, METHOD_DESC)),
        };
        assert_eq!(process.read(precode), expected);
    }
}

#[test]
fn only_version_3_sees_through_code_that_merely_begins_like_a_precode() {
    for mut process in Process::each(1..=3) {
        let mut code = Shape::Fixup.page(process.image.target, CODE_PAGE_SIZE);
        code[4] ^= 1;
        code.resize(2 * CODE_PAGE_SIZE, 0);
        let impostor = process.image.add(code);
        let expected = match process.version {
            3 => Err(ReadError::NotAPrecode(impostor)),
            _ => Ok((PrecodeKind::Fixup, 0)),
        };
        assert_eq!(process.read(impostor), expected);
    }
}

#[test]
fn a_bad_address_is_an_error_in_every_version() {
    for mut process in Process::each(1..=3) {
        let (dangling, zeros) = (process.stub(8, ELSEWHERE), process.image.add(vec![0; 24]));
        assert_eq!(process.read(dangling + 1), Err(ReadError::Misaligned(dangling + 1)));
        assert_eq!(process.read(ELSEWHERE), Err(ReadError::Unreadable(ELSEWHERE)));
        assert_eq!(process.read(zeros), Err(ReadError::NotAPrecode(zeros)));
        assert!(process.read(dangling).is_err());
    }
    for process in Process::each([0, 4]) {
        assert_eq!(process.read(ELSEWHERE), Err(ReadError::UnknownVersion(process.version)));
    }
}

#[test]
fn the_x64_stubs_are_byte_for_byte_those_of_dotnet_10() {
    let hex = |bytes: Vec<u8>| bytes.iter().map(|byte| format!("{byte:02X}")).collect::<String>();
    let code = |shape: Shape| hex(shape.code(Target::X64, CODE_PAGE_SIZE));
    assert_eq!(code(Shape::Stub), "4C8B15F93F0000FF25FB3F0000");
    assert_eq!(code(Shape::Fixup), "FF25FA3F00004C8B15FB3F0000FF25FD3F0000");
    assert_eq!(
        hex(swap_worker(&crate::target::convention::SYSTEM_V)),
        "4D8B124989F34889FE4C89DF41FFE2"
    );
}
