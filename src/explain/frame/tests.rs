use std::path::{Path, PathBuf};

use crate::asm::Control;
use crate::dotnet::Installation;
use crate::explain::{Depth, explain};
use crate::listing::{AccessKind, FrameSlot, Holds, Listing, Opt, Stage, Target};
use crate::project::{Input, LoadOptions, Project, ViewOptions};

fn open(path: PathBuf) -> Project {
    Project::load(&Input::File(path), &LoadOptions::default()).unwrap()
}

fn files(folder: &Path) -> impl Iterator<Item = PathBuf> + use<> {
    std::fs::read_dir(folder).unwrap().map(|it| it.unwrap().path())
}

fn every_way() -> impl Iterator<Item = ViewOptions> {
    let both =
        |target| [Opt::Min, Opt::Full].map(|opt| ViewOptions { target, opt, ..Default::default() });
    [Target::X64, Target::Arm64].into_iter().flat_map(both)
}

fn overlapping<'a>(slots: &'a [FrameSlot], bytes: &std::ops::Range<i32>) -> Vec<&'a FrameSlot> {
    slots.iter().filter(|it| it.offset < bytes.end && bytes.start < it.bytes().end).collect()
}

/// What must hold of any whole listing.
fn faults_of(listing: &Listing) -> Vec<String> {
    let mut faults = Vec::new();
    let is_osr = listing.tier.as_ref().is_some_and(|it| it.stage == Stage::Osr);
    for (it, step) in listing.instructions.iter().zip(&listing.stack.steps) {
        let place = format!("`{} {}` at {:X?}", it.asm.mnemonic, it.spelling, it.offset);
        let is_own_return = it.asm.control() == Control::Return && !(is_osr && step.frame == 0);
        if is_own_return && it.asm.immediate().is_none() && it.sp != Some(0) {
            faults.push(format!("{place} leaves sp at {:?}", it.sp));
        }
        for access in step.accesses.iter().filter(|it| it.kind == AccessKind::Reads) {
            let slots =
                overlapping(&listing.stack.frames[access.frame as usize].slots, &access.bytes());
            let is_probe = it.asm.is(&["test"]) || it.spelling.starts_with("wzr");
            let is_unfilled =
                |it: &&FrameSlot| it.holds == Holds::Padding || step.turn < it.filled_from;
            if !slots.is_empty()
                && slots.iter().all(is_unfilled)
                && !is_probe
                && !it.asm.is(&["pop"])
            {
                faults.push(format!("{place} reads {slots:?}"));
            }
        }
    }
    if listing.stack.frames.is_empty() {
        faults.push("it has no frame".into());
    }
    for frame in &listing.stack.frames {
        let lowest = frame.slots.last().map_or(0, |it| it.offset);
        let is_tiled = frame.slots.windows(2).all(|it| it[1].bytes().end == it[0].offset);
        if !is_tiled || lowest != frame.bottom {
            faults.push(format!("the slots do not tile the frame: {frame:?}"));
        }
    }
    faults
}

/// The compiler's own slots must be there whole. Without its record, and its homes, nothing may be
/// said of them that is untrue.
fn faults_against_record(listing: &Listing) -> Vec<String> {
    let mut bare = Listing { reported_slots: Vec::new(), homes: Vec::new(), ..listing.clone() };
    explain(&mut bare, None, Depth::Comments);
    let frame = &listing.stack.frames[0];
    let frame_pointer = listing.stack.steps.iter().find_map(|it| it.frame_pointer);
    let mut faults = Vec::new();
    let mut reported_bytes = 0;
    for reported in &listing.reported_slots {
        let is_stack = reported.base == listing.platform.stack_pointer();
        let start = reported.offset + if is_stack { frame.bottom } else { frame_pointer.unwrap() };
        let bytes = start..start + reported.size as i32;
        let parts = overlapping(&frame.slots, &bytes);
        let is_linkage =
            |it: &&FrameSlot| matches!(it.holds, Holds::Saved(_) | Holds::ReturnAddress);
        if parts.iter().map(|it| it.size).sum::<u32>() != reported.size
            || parts.iter().any(|it| is_linkage(it) || it.holds == Holds::Padding)
        {
            faults.push(format!("{reported:?} became {parts:?}"));
        }
        reported_bytes += reported.size * u32::from(start < 0);
        let inferred = overlapping(&bare.stack.frames[0].slots, &bytes);
        if reported.holds != Holds::Outgoing
            && inferred.iter().any(|it| it.holds == Holds::Outgoing)
        {
            faults.push(format!("{reported:?} was taken for {inferred:?}"));
        }
    }
    let is_laid_out = |it: &&FrameSlot| {
        it.offset < 0
            && !matches!(it.holds, Holds::Saved(_) | Holds::ReturnAddress | Holds::Padding)
    };
    if frame.slots.iter().filter(is_laid_out).map(|it| it.size).sum::<u32>() != reported_bytes {
        faults.push(format!("it has slots that the compiler does not: {:?}", frame.slots));
    }
    faults
}

#[derive(Default)]
struct Tally {
    listings: usize,
    faults: Vec<String>,
}

impl Tally {
    fn check(&mut self, listing: &Listing, is_built_in: bool) {
        if listing.error.is_some() || listing.traits.is_mixed {
            return;
        }
        self.listings += 1;
        let mut faults = faults_of(listing);
        if is_built_in && faults.is_empty() {
            faults = faults_against_record(listing);
        }
        let (name, platform, opt) = (&listing.name, listing.platform, listing.opt);
        self.faults.extend(faults.first().map(|it| format!("{name}, {platform:?}, {opt:?}: {it}")));
    }

    fn finish(self, least: usize) {
        println!("{} listings", self.listings);
        assert!(
            self.faults.is_empty(),
            "{} faults:\n{}",
            self.faults.len(),
            self.faults.join("\n")
        );
        assert!(self.listings >= least, "only {} listings", self.listings);
    }
}

#[test]
fn the_samples_frames_are_the_compilers_own() {
    let mut tally = Tally::default();
    for project in files(&Path::new(env!("CARGO_MANIFEST_DIR")).join("samples")).map(open) {
        for key in project.keys().filter(|&it| project.has_body(it)) {
            every_way().for_each(|options| tally.check(&project.listing(key, &options), true));
        }
    }
    tally.finish(100);
}

/// `JITVIEW_FRAME_COUNT` sets how many methods are taken from each assembly.
#[test]
#[ignore = "needs .NET"]
fn the_frameworks_frames_are_the_compilers_own() {
    let framework = &Installation::find().expect("this test needs DOTNET_ROOT").framework;
    let count = std::env::var("JITVIEW_FRAME_COUNT").map_or(100, |it| it.parse().unwrap());
    let mut random = fastrand::Rng::with_seed(1);
    let mut tally = Tally::default();
    for assembly in ["System.Private.CoreLib", "System.Text.Json", "System.Net.Sockets"] {
        let project = open(framework.join(format!("{assembly}.dll")));
        let keys: Vec<_> = project.keys().filter(|&it| project.has_body(it)).collect();
        for key in random.choose_multiple(keys, count) {
            every_way().for_each(|options| tally.check(&project.listing(key, &options), true));
        }
    }
    tally.finish(1000);
}

#[test]
#[ignore = "needs JITVIEW_SHARED"]
fn real_listings_have_whole_frames() {
    let shared =
        PathBuf::from(std::env::var_os("JITVIEW_SHARED").expect("this test needs JITVIEW_SHARED"));
    let platforms = files(&shared.join("platform-listings")).filter(|it| it.is_dir());
    let mut tally = Tally::default();
    for file in platforms.chain([shared.join("listings")]).flat_map(|it| files(&it)) {
        if file.extension().is_some_and(|it| it == "asm") && !file.ends_with("threads-mixed.asm") {
            let project = open(file);
            project
                .keys()
                .for_each(|key| tally.check(&project.listing(key, &Default::default()), false));
        }
    }
    tally.finish(300);
}
