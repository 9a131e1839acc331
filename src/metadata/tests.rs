use super::*;

#[test]
fn pointer_tables_are_refused_unless_they_change_nothing() {
    let with_pointers = |rows: &[u32]| {
        let mut builder = ImageBuilder::new("a");
        for name in ["First", "Second"] {
            builder.add(Table::Field, &[Cell::Number(0), Cell::Text(name), Cell::Blob(&[6, 8])]);
        }
        for &row in rows {
            builder.add(Table::FieldPtr, &[Cell::Ref(Token::new(Table::Field, row))]);
        }
        Image::parse(builder.finish()).err()
    };
    assert_eq!(with_pointers(&[1, 2]), None);
    assert_eq!(with_pointers(&[2, 1]), Some(MetadataError::PointerTables));
    assert_eq!(with_pointers(&[1]), Some(MetadataError::PointerTables));
}

/// A portable PDB with no rows.
fn pdb(id: u8) -> Vec<u8> {
    let words = |words: &[u32]| words.iter().flat_map(|it| it.to_le_bytes()).collect::<Vec<_>>();
    let root = [b"BSJB", &words(&[0, 0, 0, 2 << 16])[..]].concat();
    let streams = [&words(&[48, 32])[..], b"#Pdb\0\0\0\0", &words(&[80, 24]), b"#~\0\0"].concat();
    [&root[..], &streams, &[id; 20], &[0; 12 + 24]].concat()
}

#[test]
fn a_pdb_may_match_the_second_of_two_entries() {
    const ENTRIES: usize = 2 * 28;
    let record = |id| [&b"RSDS"[..], &[id; 20]].concat();
    let mut builder = ImageBuilder::new("a");
    builder.data = [vec![0; ENTRIES], record(1), record(2)].concat();
    let mut bytes = builder.finish();
    let directory = bytes.windows(4).position(|it| it == b"RSDS").unwrap() - ENTRIES;
    let address = Image::parse(bytes.clone()).unwrap().rva_of(directory).unwrap();
    let optional_header = usize::from(bytes[0x3C]) + 24;
    let directories = optional_header + if bytes[optional_header + 1] == 1 { 96 } else { 112 };
    let mut put = |at: usize, words: &[u32]| {
        let new: Vec<_> = words.iter().flat_map(|it| it.to_le_bytes()).collect();
        bytes[at..][..new.len()].copy_from_slice(&new);
    };
    put(directories + 6 * 8, &[address, ENTRIES as u32]);
    for entry in 0..2 {
        put(directory + 28 * entry + 12, &[2, 24, address + (ENTRIES + 24 * entry) as u32]);
    }
    let image = Image::parse(bytes).unwrap();
    assert_eq!([2, 3].map(|id| image.matching_pdb(pdb(id)).is_some()), [true, false]);
}
