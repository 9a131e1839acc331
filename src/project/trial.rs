//! `--run`: the code that methods have once the program has run for long enough to make them hot.

use std::cell::RefCell;
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::rc::Rc;
use std::sync::Arc;
use std::time::Duration;
use std::{fs, io};

use serde_json::{Value, json};

use super::compile::NoCode;
use super::source::CodeSource;
use super::{Project, ViewOptions, files, recorded};
use crate::dotnet::Installation;
use crate::listing::{Listing, MethodKey, Stage};
use crate::ryujit::{self, Awaited, Bridge, BridgeError, RecordError, Recorded, Trial, Tried};
use crate::scratch::Scratch;
use crate::types::MethodId;

const PATIENCE: Duration = Duration::from_secs(5);

/// The latest run, and the methods that it was for.
#[derive(Default)]
pub(super) struct Trials {
    expected: RefCell<Vec<MethodKey>>,
    latest: RefCell<Option<(Vec<MethodKey>, Outcome)>>,
}

type Outcome = Rc<Result<Tried, NoRun>>;

#[derive(Debug, thiserror::Error)]
enum NoRun {
    #[error("--run needs a program, and this has no entry point")]
    NoEntryPoint,
    #[error("cannot write the program to the temporary folder: {0}")]
    Folder(#[from] io::Error),
    #[error("{0}")]
    NoDotnet(#[from] BridgeError),
    #[error("{0}")]
    Recorder(#[from] RecordError),
}

impl CodeSource for Trials {
    fn expect(
        &self,
        _: &Project,
        keys: &[MethodKey],
        options: &ViewOptions,
    ) -> Result<(), BridgeError> {
        Bridge::installation(options.target, options.system)?;
        self.expected.replace(keys.to_vec());
        Ok(())
    }

    fn listing(&self, project: &Project, key: MethodKey, options: &ViewOptions) -> Listing {
        let failed = |reason: String| {
            project.listing_from_il(key, options, |_, _, _, _| Err(NoCode::NotRun(reason)))
        };
        let analysed = project.analyze_for(key, options.compiler);
        let declared = analysed.types.method(analysed.method).def();
        if analysed.outcome.is_err() {
            return failed(String::new());
        }
        let outcome = self.run_for(project, key, options);
        let tried = match &*outcome {
            Ok(tried) => tried,
            Err(error) => return failed(error.to_string()),
        };
        let instance = |it: &Recorded| match it.version.method {
            Some(_) => it.method(analysed.types),
            // A crash loses the last events, but no listing.
            None => (it.version.name() == &**project.name(key)).then_some(analysed.method),
        };
        let versions = tried.recording.versions().filter_map(|it| Some((it, instance(&it)?)));
        let own = versions.filter(|&(_, method)| analysed.types.method(method).def() == declared);
        // A generic method may have run at other instances than the one that was asked for.
        let best = own.max_by_key(|&(it, method)| {
            (it.version.listing.is_some(), is_final(&it.code()), method == analysed.method)
        });
        let Some((recorded, method)) = best else {
            return failed(format!("it was never compiled: {}", why_it_stopped(tried)));
        };
        if recorded.version.listing.is_none() {
            return failed(recorded::NO_LISTING.into());
        }
        let is_of_own_types = std::ptr::eq(analysed.types, &project.types);
        let shown = if is_of_own_types { MethodKey(method.0) } else { key };
        let mut listing =
            project.listing_from_il(shown, options, |analysed, body, annotations, _| {
                if analysed.method != method {
                    let ran = analysed.types.method_name(method);
                    return Err(NoCode::NotRun(format!("it ran only as {ran}")));
                }
                recorded::from_run(recorded, analysed, body, annotations)
            });
        let why_not_hot = (!is_final(&listing)).then(|| why_it_stopped(tried));
        if let Some(run) = &mut listing.run {
            Arc::make_mut(run).why_not_hot = why_not_hot;
        }
        recorded::describe(&mut listing, recorded);
        listing
    }
}

fn is_final(listing: &Listing) -> bool {
    let tier = listing.tier.as_ref().filter(|it| !it.is_instrumented);
    tier.is_some_and(|it| matches!(it.stage, Stage::Tier1 | Stage::FullOpts | Stage::MinOpts))
}

fn why_it_stopped(tried: &Tried) -> String {
    let run = &tried.recording.run;
    if let Some(gap) = run.gaps.first().filter(|_| run.processes.is_empty()) {
        return gap.clone();
    }
    if run.exit_code.is_none() && run.signal.is_none() {
        return format!("the program was stopped after {} s", PATIENCE.as_secs());
    }
    let complaint = tried.errors.lines().find(|it| !it.trim().is_empty());
    match complaint.filter(|_| run.exit_code != Some(0)) {
        Some(line) => format!("the program {}: {line:.200}", run.ending()),
        None => format!("the program {} first", run.ending()),
    }
}

impl Trials {
    fn run_for(&self, project: &Project, key: MethodKey, options: &ViewOptions) -> Outcome {
        let mut latest = self.latest.borrow_mut();
        if let Some((_, outcome)) = latest.as_ref().filter(|(keys, _)| keys.contains(&key)) {
            return outcome.clone();
        }
        let expected = self.expected.borrow();
        let keys = if expected.contains(&key) { expected.clone() } else { vec![key] };
        let outcome = Rc::new(project.try_out(&keys, options));
        *latest = Some((keys, outcome.clone()));
        outcome
    }
}

impl Project {
    fn try_out(&self, keys: &[MethodKey], options: &ViewOptions) -> Result<Tried, NoRun> {
        let newest = Bridge::installation(options.target, options.system)?;
        let dotnet = self.opened.assemblies.dotnet().unwrap_or(newest);
        self.opened.image.entry_point().ok_or(NoRun::NoEntryPoint)?;
        let scratch = Scratch::new()?;
        let program = self.program_file(&scratch)?;
        let mut command: Vec<OsString> = vec![dotnet.host().into(), "exec".into()];
        command.extend([
            "--runtimeconfig".into(),
            runtime_config(&program, dotnet, scratch.path())?.into(),
        ]);
        command.push(program.into());
        command.extend(self.opened.arguments.iter().cloned());
        let defs = keys.iter().filter_map(|key| self.types.method(MethodId(key.0)).def());
        let methods = defs.map(|it| Awaited::of(&self.types, it)).collect();
        Ok(ryujit::try_out(&Trial { command, methods, patience: PATIENCE })?)
    }

    /// What was compiled from text is written out, with the assemblies that it needs.
    fn program_file(&self, scratch: &Scratch) -> io::Result<PathBuf> {
        let opened = &self.opened;
        if let Some(built) = &opened.built {
            return Ok(built.clone());
        }
        if self.built_image().is_none() {
            return std::path::absolute(&opened.name);
        }
        for reference in opened.assemblies.needed_by(&opened.image) {
            let name = reference.assembly_name().replace(['/', '\\'], "_");
            scratch.write(&format!("{name}.dll"), reference.bytes())?;
        }
        let name = format!("{}.dll", opened.image.assembly_name().replace(['/', '\\'], "_"));
        scratch.write(&name, opened.image.bytes())?;
        Ok(scratch.path().join(name))
    }
}

/// The program's own settings if it has any, but with event sources off. Tracing would wake them, and
/// their start-up makes a hundred methods hot, which the wanted one would have to queue behind.
fn runtime_config(program: &Path, dotnet: &Installation, folder: &Path) -> io::Result<PathBuf> {
    let own = files::read_regular(&program.with_extension("runtimeconfig.json"));
    let framework = json!({"name": "Microsoft.NETCore.App", "version": dotnet.version});
    let mut config = match own {
        Ok(bytes) => match serde_json::from_str::<Value>(&files::decode(&bytes)) {
            Ok(config) if config["runtimeOptions"].is_object() => config,
            // The host allows comments, and tells of faults itself.
            _ => return Ok(program.with_extension("runtimeconfig.json")),
        },
        Err(_) => json!({"runtimeOptions": {"framework": framework}}),
    };
    let properties = &mut config["runtimeOptions"]["configProperties"];
    if properties.is_null() || properties.is_object() {
        properties["System.Diagnostics.Tracing.EventSource.IsSupported"] = false.into();
    }
    let path = folder.join("jitview.runtimeconfig.json");
    fs::write(&path, config.to_string())?;
    Ok(path)
}
