//! `assemble`: the image as a file that `dotnet` runs.

use std::io::{self, Write};
use std::path::Path;

use super::arguments::AssembleArguments;
use super::{Failure, Reporter};

/// Any .NET from 8 on will do, and the newest is taken.
const RUNTIME_CONFIG: &str = r#"{
  "runtimeOptions": {
    "rollForward": "LatestMajor",
    "framework": { "name": "Microsoft.NETCore.App", "version": "8.0.0" }
  }
}
"#;

pub(super) fn run(arguments: &AssembleArguments, reporter: &mut Reporter) -> Result<(), Failure> {
    let (project, output) = (arguments.load.load(&arguments.file, reporter)?, &arguments.output);
    let already = || Failure::new(format!("{} is an assembly already", arguments.file.display()));
    let image = project.built_image().ok_or_else(already)?;
    reporter.report(project.diagnostics());
    if reporter.errors() > 0 {
        return Ok(());
    }
    if let Ok(existing) = output.canonicalize()
        && project
            .files()
            .iter()
            .any(|input| input.canonicalize().is_ok_and(|input| input == existing))
    {
        return Err(Failure::new(format!(
            "{} is an input; choose another output",
            output.display()
        )));
    }
    let write = |path: &Path, bytes| {
        write_atomically(path, bytes)
            .map_err(|error| Failure::new(format!("cannot write {}: {error}", path.display())))
    };
    write(output, image.bytes())?;
    let config = output.with_extension("runtimeconfig.json");
    if image.entry_point().is_some() && output.is_file() && config.symlink_metadata().is_err() {
        write(&config, RUNTIME_CONFIG.as_bytes())?;
    }
    Ok(())
}

/// The file is either as it was or whole, whatever happens.
fn write_atomically(path: &Path, bytes: &[u8]) -> io::Result<()> {
    // Renaming would replace a device or a link rather than write to it.
    let path = path.canonicalize().unwrap_or_else(|_| path.to_owned());
    if path.exists() && !path.is_file() {
        return std::fs::write(path, bytes);
    }
    let folder =
        path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."));
    // Made like any new file, where the default for temporary files is to be private.
    let mut file =
        tempfile::Builder::new().make_in(folder, |path| std::fs::File::create_new(path))?;
    file.write_all(bytes)?;
    file.persist(path)?;
    Ok(())
}
