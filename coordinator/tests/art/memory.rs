use crate::{fuzz, site};

#[test]
fn memory_profiles_run_under_random_collectors() {
    let site = site();
    for vm in ["art", "default"] {
        for profile in ["mm", "MM_extreme"] {
            fuzz(&site, 6, &format!("--vm {vm} --profile {profile} --gc"));
        }
    }
}

#[test]
fn a_config_shapes_campaigns_and_saved_programs() {
    let site = site();
    site.write(
        "own.yml",
        "mode: jit\nwidth: 60\nouter_control: true\nmax_stmts: 6\nmax_size: 10\nmax_small_meth_calls: 9\n",
    );
    fuzz(&site, 8, "--vm art --mode aot --config own.yml");

    site.run("java gen --seed 1 --tests 2 --config own.yml -o saved").exits(0);
    let lines = "javac saved/2/Test.java; count() { java -cp saved/2 Test $1 | wc -l; }; echo $(($(count '7 8') - $(count)))";
    site.shell(&format!("{lines} more")).exits(0).says("2 more");

    site.write("typo.yml", "max_stmt: 6\n");
    site.run("run java --config typo.yml").exits(2).says("max_stmt");
}
