use super::*;
use crate::listing::Target;

const CODE: [&str; 5] =
    ["mov eax, dword ptr [rdi+0x08]", "xor ecx, ecx", "add eax, ecx", "add eax, 1", "ret "];

/// The index and the text of the first failure.
fn run(comments: &[&str]) -> Option<(usize, String)> {
    let checks: Vec<_> = comments.iter().map(|comment| Check::parse(comment).unwrap()).collect();
    first_failure_in(&checks, &CODE.map(String::from))
        .map(|(index, fault)| (index, fault.to_string()))
}

fn failing(comments: &[&str]) -> Option<usize> {
    run(comments).map(|(index, _)| index)
}

#[test]
fn plain_checks_match_in_order_and_blanks_count_as_one() {
    assert_eq!(failing(&["CHECK: xor    ecx", "CHECK: add", "CHECK: add", "CHECK: ret"]), None);
    assert_eq!(failing(&["CHECK: add", "CHECK: xor"]), Some(1));
}

#[test]
fn next_and_same_bind_to_the_previous_match() {
    assert_eq!(failing(&["X64: mov", "X64-SAME: rdi", "X64-NEXT: xor"]), None);
    assert_eq!(failing(&["X64: mov", "X64-NEXT: add"]), Some(1));
    assert_eq!(failing(&["X64: mov", "X64-SAME: ecx"]), Some(1));
    assert_eq!(failing(&["X64: ret", "X64-NEXT: ret"]), Some(1));
    assert_eq!(failing(&["X64-NEXT: mov"]), Some(0));
}

#[test]
fn not_covers_only_the_gap_between_its_neighbours() {
    assert_eq!(failing(&["X64: xor", "X64-NOT: mov", "X64-NOT: ret", "X64: add"]), None);
    assert_eq!(failing(&["X64: mov", "X64-NOT: xor", "X64: add"]), Some(1));
    assert_eq!(failing(&["X64-NOT: ret"]), Some(0));
}

#[test]
fn dag_checks_match_in_any_order_but_not_the_same_text() {
    assert_eq!(failing(&["X64-DAG: add", "X64-DAG: mov", "X64-DAG: add", "X64: ret"]), None);
    assert_eq!(failing(&["X64-DAG: xor", "X64-DAG: xor"]), Some(1));
    assert_eq!(failing(&["X64-DAG: add", "X64-DAG: mov", "X64: xor"]), Some(2));
}

#[test]
fn full_lines() {
    assert_eq!(
        failing(&["X64-FULL-LINE: xor ecx, ecx", "X64-FULL-LINE-NEXT: add eax, {{e.x}}"]),
        None
    );
    assert_eq!(failing(&["X64-FULL-LINE: xor ecx"]), Some(0));
}

#[test]
fn captures_are_reused_on_the_same_line_and_later() {
    assert_eq!(
        failing(&["X64: xor [[Z:[a-z]+]], [[Z]]", "X64-NEXT: add {{[a-z]{3}}}, [[Z]]"]),
        None
    );
    assert_eq!(
        failing(&["X64: mov [[R:e.x]], dword ptr [[[B:r..]]+0x08]", "X64: xor [[R]]"]),
        Some(1)
    );
    assert!(run(&["X64: [[UNSET]]"]).unwrap().1.contains("no earlier check captures `UNSET`"));
}

#[test]
fn a_failure_shows_the_nearest_line() {
    assert!(run(&["X64: add eax, 2"]).unwrap().1.ends_with("the nearest line is: add eax, 1"));
}

#[test]
fn prefixes_choose_the_target_and_a_wrong_suffix_is_an_error() {
    use crate::target::System::*;
    let checks = ["CHECK: a", "X64-LINUX-NOT: a", "X64-WINDOWS: a", "ARM64: a", "ARM64-OSX: a"];
    let applying =
        |target, system| checks.map(|it| Check::parse(it).unwrap().applies_to(target, system));
    assert_eq!(applying(Target::X64, Linux), [true, true, false, false, false]);
    assert_eq!(applying(Target::X64, Windows), [true, false, true, false, false]);
    assert_eq!(applying(Target::Arm64, MacOs), [true, false, false, true, true]);
    assert!(!is_check(" X64 code: is short") && !is_check("CHECKED: yes"));
    let refusal = Check::parse("X64-NEXT-FULL-LINE: a").err().unwrap();
    assert_eq!(refusal.notes, ["did you mean `-FULL-LINE-NEXT`?"]);
}
