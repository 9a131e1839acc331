//! The versions of .NET whose private layouts are known. With any other, jitview goes without
//! what those layouts give.

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Release {
    Net8,
    Net9,
    Net10,
}

impl Release {
    /// From a version such as `10.0.12`. A preview may have any layout.
    pub fn of(version: &str) -> Option<Release> {
        if version.contains('-') {
            return None;
        }
        match version.split('.').next()? {
            "8" => Some(Release::Net8),
            "9" => Some(Release::Net9),
            "10" => Some(Release::Net10),
            _ => None,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn previews_and_other_versions_are_unknown() {
        let releases =
            ["8.0.15", "10.0.12", "10.0.0-preview.3", "11.0.0", "7.0.1"].map(Release::of);
        assert_eq!(releases, [Some(Release::Net8), Some(Release::Net10), None, None, None]);
    }
}
