use super::*;
use crate::metadata::Image;

/// Has one include, and knows one external struct.
struct TestHost;

impl Host for TestHost {
    fn read_include(&self, path: &Path) -> io::Result<String> {
        match path.to_str() {
            Some("body.il") => Ok("ldc.i4 VALUE\nret".into()),
            Some("cycle.il") => Ok("#include \"cycle.il\"".into()),
            _ => Err(io::ErrorKind::NotFound.into()),
        }
    }

    fn find_type(&self, _assembly: Option<&str>, path: &[&str]) -> Option<ExternalType> {
        (path == ["System.Guid"]).then_some(ExternalType { assembly: None, is_value_type: true })
    }
}

fn outcome(text: &str) -> Result<(Vec<u8>, SourceMap), Vec<Diagnostic>> {
    assemble(Path::new("test.il"), text, &TestHost).outcome
}

fn errors(text: &str) -> Vec<Diagnostic> {
    let all = outcome(text).map_or_else(|all| all, |(_, map)| map.diagnostics());
    all.into_iter().filter(Diagnostic::is_error).collect()
}

/// The image of IL text that must have no error. A `.method` alone will do.
#[track_caller]
pub(crate) fn image(text: &str) -> Image {
    let errors: Vec<_> = errors(text).iter().map(Diagnostic::to_string).collect();
    assert!(errors.is_empty(), "{}", errors.join("\n"));
    Image::parse(outcome(text).ok().unwrap().0).unwrap()
}
