//! Reading, marking, packing and comparing findings.

use drover_testing::Site;

use crate::{column, toy_site};

fn id_of(site: &Site, title: &str) -> String {
    let findings = site.json("findings");
    let finding = findings.as_array().unwrap().iter().find(|finding| finding["title"] == title).unwrap();
    finding["id"].as_str().unwrap().to_owned()
}

#[test]
fn merged_ids_redirect_and_a_split_undoes_the_merge() {
    let site = toy_site();
    site.run("run sleep --tests 6 --bugs a,b,a").exits(1);
    let (a, b) = (id_of(&site, "a"), id_of(&site, "b"));
    site.run(&format!("mark merge {a} {b}")).exits(0);
    assert_eq!(site.json(&format!("show {}", &b[..5]))["id"], a);
    assert!(!site.path(format!("drover-store/findings/{b}")).exists());
    site.run("run sleep --tests 1 --bugs b").exits(1);
    assert_eq!(column(&site.json("findings"), "count"), ["7"]);

    site.run(&format!("mark split {a}")).exits(0);
    assert_eq!(column(&site.json("findings"), "count"), ["3", "4"]);
    let a = id_of(&site, "a");
    site.run(&format!("mark split {a}")).exits(2).says("--sample");
    site.run(&format!("mark split {a} --sample 9")).exits(2).says("samples 1 to 4");
    site.run(&format!("mark split {a} --sample 1,2")).exits(0);
    assert_eq!(column(&site.json("findings"), "count"), ["2", "2", "3"]);
    for folder in column(&site.json("findings"), "folder") {
        assert!(site.read(format!("{folder}/report.md")).contains("mismatch"));
    }
}

#[test]
fn known_findings_stay_out_of_the_exit_status() {
    let site = toy_site();
    site.run("run sleep --tests 1 --bugs a").exits(1);
    let a = id_of(&site, "a");
    site.run(&format!("mark known {a} --link https://bugs.example/1")).exits(0);
    site.run("run sleep --tests 1 --bugs a").exits(0).says("known");
    site.run(&format!("show {a}")).exits(0).says("https://bugs.example/1");
    site.run(&format!("mark known {a} --undo")).exits(0);
    site.run("run sleep --tests 1 --bugs a").exits(1);
    site.run("mark known zzz").exits(2).says("there is no finding zzz");
}

#[test]
fn only_a_rerun_that_passes_makes_a_finding_fixed() {
    let site = toy_site();
    site.run("run sleep --name old --tests 2 --bugs mended,stubborn").exits(1);
    site.write("toy/fixed-mended", "");
    site.run("run sleep --name blind --tests 1 --bugs fresh").exits(1);
    site.run("run sleep --name new --tests 1 --bugs fresher --rerun").exits(1);
    let lists = |new: &str| {
        let comparison = site.json(&format!("compare old {new}"));
        ["new", "fixed", "persisting", "not_retested"]
            .map(|list| column(&comparison[list], "title").join(" "))
    };
    assert_eq!(lists("blind"), ["fresh", "", "", "mended stubborn"]);
    assert_eq!(lists("new"), ["fresher", "mended", "fresh stubborn", ""]);
    site.run("compare old missing").exits(2).says("has no campaign missing");
}

#[test]
fn tarballs_hold_all_that_the_folders_do() {
    let site = toy_site();
    site.run("run sleep --name week --tests 2 --bugs a,b").exits(1);
    let (a, b) = (id_of(&site, "a"), id_of(&site, "b"));
    site.run(&format!("pull {a}")).exits(0);
    site.run("pull week -o all.tgz").exits(0);
    let same =
        |unpacked: &str, id: &str| format!("diff -r -x .manifest {unpacked} drover-store/findings/{id}");
    site.shell(&format!("tar xf {a}.tgz; test -x {a}/run.sh; {}", same(&a, &a))).exits(0);
    site.shell(&format!("tar xf all.tgz; {}", same(&format!("week/{b}"), &b))).exits(0);
    assert!(site.read("week/report.md").contains(&format!("({b}/report.md)")));
    site.run("pull week -o missing/all.tgz").exits(2).says("cannot write");
    site.run("pull zzz").exits(2).says("no campaign");
}

#[test]
fn a_programs_text_cannot_steer_the_terminal() {
    let site = toy_site();
    let title = "\x1b[2J<script>";
    let ran = site.run(&format!("run sleep --tests 1 --bugs '{title}'")).exits(1);
    let id = id_of(&site, title);
    for ran in [ran, site.run("findings"), site.run(&format!("show {id}"))] {
        assert!(!ran.says("<script>").to_string().split_once('\n').unwrap().1.contains('\x1b'));
    }
    assert!(site.read(format!("drover-store/findings/{id}/report.md")).contains(r"\<script\>"));
}
