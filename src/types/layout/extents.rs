//! From bytes of an object or a value to the fields that lie there.

use std::ops::Range;

use crate::types::{FieldId, TypeId, Types};

#[derive(Clone, Debug)]
pub(super) struct Extent {
    field: FieldId,
    bytes: Range<u32>,
    /// The furthest end of this one and all before it, since explicit fields may overlap.
    reach: u32,
}

impl Types {
    /// The instance fields that have any of these bytes, each with all of its own. The last comes first.
    pub fn fields_touching(
        &self,
        ty: TypeId,
        bytes: Range<u32>,
    ) -> impl Iterator<Item = (FieldId, Range<u32>)> {
        let extents = self.layout(ty).extents.get_or_init(|| self.extents(ty));
        let before_end = &extents[..extents.partition_point(|it| it.bytes.start < bytes.end)];
        let near = before_end.iter().rev().take_while(move |it| it.reach > bytes.start);
        near.filter(move |it| it.bytes.end > bytes.start).map(|it| (it.field, it.bytes.clone()))
    }

    fn extents(&self, ty: TypeId) -> Vec<Extent> {
        let extent = |&field: &FieldId| {
            let start = self.field_offset(field);
            let end = start.saturating_add(self.size_of(self.field(field).ty));
            Extent { field, bytes: start..end, reach: end }
        };
        let mut extents: Vec<_> = self.layout(ty).fields.iter().map(extent).collect();
        extents.sort_by_key(|it| it.bytes.start);
        for index in 1..extents.len() {
            extents[index].reach = extents[index].reach.max(extents[index - 1].reach);
        }
        extents
    }
}
