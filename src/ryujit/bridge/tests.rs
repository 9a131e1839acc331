//! What the bridge gathers from real runtimes, and how it fails with false ones.

use std::path::PathBuf;
use std::{env, fs};

use super::*;
use crate::il::{self, Var};
use crate::listing::{Base, Place, Variable};
use crate::metadata::Table;
use crate::ryujit::events::inlinees::{Inlinee, InlineeId};
use crate::target::convention::Reg;
use crate::target::convention::x64::{RBP, RDI, RSI};
use crate::types::{Def, Resolver, Types};

const SOURCE: &str = ".assembly extern System.Runtime {} .assembly Sample {}
.class sealed sequential Pair extends [System.Runtime]System.ValueType { .field public int64 a  .field public int64 b }
.class C {
  .method static float64 Sum(int32 n, float64 x) {
    .locals init (int32 i, float64 sum)
    br test
  next: ldloc sum  ldarg x  add  stloc sum  ldloc i  ldc.i4.1  add  stloc i
  test: ldloc i  ldarg n  blt next
    ldloc sum  ret }
  .method static int64 Stacked(valuetype Pair p, int64, int64, int64, int64, int64 last) {
    ldarga p  ldfld int64 Pair::a  ldarg last  add  ret }
  .method static void Outer(int32[] a) {
    nop  ldarg a  call void C::Middle<int32>(int32[])
    ldarg a  ldc.i4.0  ldarg a  ldc.i4.5  ldelem.i4  ldc.i4.7
    call int32 [System.Runtime]System.Math::Max(int32, int32)  stelem.i4  ret }
  .method static void Middle<T>(int32[] a) aggressiveinlining {
    ldarg a  ldc.i4.1  ldc.i4.1  stelem.i4  ldarg a  call void C::Inner(int32[])  ret }
  .method static void Inner(int32[] a) { ldarg a  ldc.i4.2  ldc.i4.2  stelem.i4  ret }
  .method static int32 First() noinlining { call int32 C::Second()  ldc.i4.1  add  ret }
  .method static int32 Second() noinlining { call int32 C::Third()  ldc.i4.2  add  ret }
  .method static int32 Third() noinlining { call int32 C::Inlined()  ldc.i4.3  add  ret }
  .method static int32 Inlined() { call int32 C::First()  ret }
  .method static int32 Unoptimised() nooptimization { call int32 C::First()  ret }
  .method static int32 Guarded() { .try { leave done } finally { endfinally } done: ldc.i4.0  ret }
  .method static int32 CallsGuarded() { call int32 C::Guarded()  ret }
  .method static int32 AlsoCallsGuarded() { call int32 C::Guarded()  ret }
  .method static int32 Binds() { call int32 Native::getpid()  ret }
  .method static int32 Reads() { ldsfld int32 Native::answer  ret }
  .method static int32 Invalid(valuetype Pair p) { ldarg p  ldarg p  add  ret }
}
.class Native {
  .field public static initonly int32 answer
  .method static specialname rtspecialname void .cctor() { ldc.i4 42  stsfld int32 Native::answer  ret }
  .method public static pinvokeimpl(\"libc\") int32 getpid() preservesig {
    .custom instance void [System.Runtime]System.Runtime.InteropServices.SuppressGCTransitionAttribute::.ctor() = (01 00 00 00) }
}";

fn installation(root: PathBuf) -> &'static Installation {
    Box::leak(Box::new(Installation::at(root).expect("a .NET runtime")))
}

/// .NET 8, 9 and 10, as `.ci/common` names them.
fn runtimes() -> Vec<&'static Installation> {
    let roots = env::var_os("JITVIEW_RUNTIMES").expect("this test needs JITVIEW_RUNTIMES");
    env::split_paths(&roots).map(installation).collect()
}

/// A bridge to `SOURCE`, and jobs for the methods with these names.
fn bridge_and_jobs(dotnet: &'static Installation, names: &[&str]) -> (Bridge, Vec<Job>) {
    struct Alone;
    impl Resolver for Alone {
        fn find(&self, _: &str) -> Option<Arc<Image>> {
            None
        }

        fn fallbacks(&self) -> Vec<Arc<Image>> {
            Vec::new()
        }
    }
    let image = Arc::new(Image::parse(process::assemble(SOURCE)).unwrap());
    let types = Types::new(image.clone(), crate::types::builtin_core(), Box::new(Alone));
    let bridge = Bridge::new(dotnet, image.clone(), &[]).unwrap();
    let job = |name: &&str| {
        let token = image.tokens(Table::MethodDef).find(|&it| image.is_named(it, name)).unwrap();
        let method = types.default_instance(Def { module: Types::MAIN, token });
        Job::new(&bridge, &types, &il::analyze(&types, method).ok().unwrap(), true).unwrap()
    };
    let jobs = names.iter().map(job).collect();
    (bridge, jobs)
}

fn compile(dotnet: &'static Installation, name: &str, opt: Opt) -> Compiled {
    let (bridge, jobs) = bridge_and_jobs(dotnet, &[name]);
    bridge.compile(&jobs, opt, None).remove(0).unwrap_or_else(|error| panic!("{error}"))
}

fn places(compiled: &Compiled, variable: Var) -> Vec<Place> {
    let own = compiled.events.homes.iter().filter(|it| it.variable == Variable::Il(variable));
    own.map(|it| it.place).collect()
}

#[test]
#[ignore = "needs JITVIEW_RUNTIMES, on Linux x64"]
fn every_release_tells_where_variables_live() {
    for dotnet in runtimes() {
        let optimised = compile(dotnet, "Sum", Opt::Full);
        assert!([16, 32, 64].contains(&optimised.vector_size));
        assert_eq!(places(&optimised, Var::Arg(0))[0], Place::Register(RDI));
        assert_eq!(places(&optimised, Var::Arg(1))[0], Place::Register(Reg::vector(0)));
        assert_eq!(places(&optimised, Var::Local(1))[0], Place::Register(Reg::vector(1)));

        // The loop gives it patchpoints.
        let tier0 = compile(dotnet, "Sum", Opt::Min);
        let Place::Slot { base, offset } = places(&tier0, Var::Local(1))[0] else { panic!() };
        assert_eq!(base, Base::Register(RBP));
        let store = format!("qword ptr [rbp-0x{:02X}], xmm0", -offset);
        assert!(tier0.listing.instructions.iter().any(|it| it.spelling == store), "{store}");

        let stacked = compile(dotnet, "Stacked", Opt::Full);
        assert_eq!(places(&stacked, Var::Arg(0))[0], Place::Registers(RDI, RSI));
        let slot = |base| Place::Slot { base, offset: 8 };
        assert_eq!(
            places(&stacked, Var::Arg(5)),
            [slot(Base::StackOnEntry), slot(Base::StackAfterProlog)]
        );
    }
}

#[test]
#[ignore = "needs JITVIEW_RUNTIMES"]
fn every_release_gives_the_tree_of_inlinees() {
    for dotnet in runtimes() {
        let tree = compile(dotnet, "Outer", Opt::Full).events.inlinees;
        let describe = |it: &Inlinee| {
            let parent = it.parent.map(|id| id.0);
            let assembly = &it.definition.as_ref().unwrap().assembly;
            format!("{parent:?} {assembly}!{}:{}", it.class, it.name)
        };
        let expected = [
            "None Sample!C:Outer",
            "Some(0) Sample!C:Middle",
            "Some(1) Sample!C:Inner",
            "Some(0) System.Private.CoreLib!System.Math:Max",
        ];
        assert_eq!(tree.nodes.iter().map(describe).collect::<Vec<_>>(), expected);
        let rows = tree.nodes[..3].iter().map(|it| it.definition.as_ref().unwrap().token.row());
        assert_eq!(rows.collect::<Vec<_>>(), [3, 4, 5]);
        let is_trusted = dotnet.major_version() < 10;
        assert_eq!(tree.nodes[1].call_offset, is_trusted.then_some(5));
        assert!(tree.mappings.iter().any(|it| it.inlinee == InlineeId(2) && it.il_offset == 0));
    }
}

#[test]
#[ignore = "needs JITVIEW_RUNTIMES"]
fn sharing_a_context_changes_no_listing() {
    let names = "First Second Third Unoptimised CallsGuarded AlsoCallsGuarded Binds Reads .cctor";
    let names: Vec<_> = names.split(' ').collect();
    // A direct call is shorter than one through a cell, and a folded field than a checked one.
    let summary = |outcome: Outcome| {
        let events = outcome.unwrap_or_else(|error| panic!("{error}")).events;
        let refusals: Vec<_> = events.inlining.into_iter().map(|it| it.refusal).collect();
        (events.name, events.size, refusals)
    };
    for dotnet in runtimes() {
        let [shared, apart] = [0, CONTEXT_BUDGET].map(|context_budget| {
            let (bridge, jobs) = bridge_and_jobs(dotnet, &names);
            let outcomes = Bridge { context_budget, ..bridge }.compile(&jobs, Opt::Full, None);
            outcomes.into_iter().map(summary).collect::<Vec<_>>()
        });
        assert_eq!(shared, apart);
    }
}

#[test]
#[ignore = "needs JITVIEW_RUNTIMES"]
fn a_crash_costs_one_method() {
    let (bridge, mut jobs) = bridge_and_jobs(runtimes()[2], &["Sum", "Inner", "Outer"]);
    let mut rows = bridge.input.tokens(Table::MethodDef);
    jobs[1].definition.token = rows.find(|&it| bridge.input.is_named(it, "Invalid")).unwrap();
    let outcomes = bridge.compile(&jobs, Opt::Full, None);
    assert!(matches!(outcomes[..], [Ok(_), Err(BridgeError::Crashed(_)), Ok(_)]));
}

#[test]
fn metadata_that_the_runtime_might_read_otherwise_is_refused() {
    let mut bytes = process::assemble(SOURCE);
    let stream = bytes.windows(6).position(|it| it == b"#GUID\0").unwrap();
    bytes[stream..stream + 5].copy_from_slice(b"#JTD\0");
    let outcome = disarmed(&Image::parse(bytes).unwrap(), &[], None);
    assert!(matches!(outcome, Err(BridgeError::CannotDisarm(_))));
}

#[cfg(unix)]
mod false_runtimes {
    use std::os::unix::fs::PermissionsExt;

    use super::*;

    /// An installation whose `dotnet` is a shell script, and which claims to be `version`.
    fn with_host(version: &str, script: &str) -> (tempfile::TempDir, &'static Installation) {
        let root = tempfile::tempdir().unwrap();
        let framework = root.path().join("shared/Microsoft.NETCore.App").join(version);
        fs::create_dir_all(&framework).unwrap();
        fs::write(framework.join(CORE_LIBRARY_FILE), "").unwrap();
        let host = root.path().join("dotnet");
        fs::write(&host, format!("#!/bin/sh\n{script}\n")).unwrap();
        fs::set_permissions(host, fs::Permissions::from_mode(0o755)).unwrap();
        let dotnet = installation(root.path().into());
        (root, dotnet)
    }

    fn failure(version: &str, script: &str, patience: Duration) -> BridgeError {
        let (_root, dotnet) = with_host(version, script);
        let (bridge, jobs) = bridge_and_jobs(dotnet, &["Sum"]);
        let bridge = Bridge { patience, ..bridge };
        loop {
            match bridge.compile(&jobs, Opt::Full, None).remove(0).err().unwrap() {
                // Another test's child may have inherited the script while it was being written.
                BridgeError::CannotSpawn { cause, .. }
                    if cause.kind() == std::io::ErrorKind::ExecutableFileBusy => {}
                error => return error,
            }
        }
    }

    #[test]
    fn a_host_that_hangs_or_does_not_start_is_told_apart() {
        let error = failure("10.0.1", "exec sleep 600", Duration::from_millis(50));
        assert!(matches!(error, BridgeError::Hung(_)), "{error}");
        let error = failure("10.0.1", "echo no hostfxr >&2; exit 3", PATIENCE);
        assert!(
            matches!(&error, BridgeError::DidNotStart { reason, .. } if reason == "no hostfxr")
        );
    }

    #[test]
    #[ignore = "needs JITVIEW_RUNTIMES"]
    fn each_lost_file_is_named() {
        let real = runtimes().remove(0);
        let host = real.host();
        let after_a_run = |damage: &str| {
            failure(&real.version, &format!("{} \"$@\"; {damage}", host.display()), PATIENCE)
        };
        assert!(matches!(after_a_run("truncate -s 999 trace"), BridgeError::UnreadableTrace));
        assert!(matches!(after_a_run("rm listings"), BridgeError::UnreadableListing));
        assert!(matches!(after_a_run("kill -SEGV $$"), BridgeError::Crashed(_)));
        if cfg!(target_os = "linux") {
            let error = after_a_run("truncate -s 999 trace; ln -s /dev/full probe");
            let BridgeError::TemporaryFolder { cause, .. } = error else { panic!("{error}") };
            assert_eq!(cause.kind(), std::io::ErrorKind::StorageFull);
        }
        let other = format!("exec {} exec --fx-version {} \"$6\"", host.display(), real.version);
        let error = failure("99.0.0", &other, PATIENCE);
        assert!(
            matches!(error, BridgeError::OtherRuntime { started, .. } if started == real.version)
        );
    }
}
