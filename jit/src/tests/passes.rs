//! A snapshot for each pass, of the IR before and after it first fires, and the hooks that steer
//! passes.

use super::listing::{FIRST, Listing};
use crate::{CompileOptions, CompiledCode, Compiler, CpuFeatures, Lanes, Pass, Report, Task, Tier};

/// `for (int i = 0; i < n; i++) a[i] += b[i]`.
const ADD_ARRAYS: &str = "static f([I[II)V
    iconst_0; istore_3
    test: iload_3; iload_2; if_icmpge done
    aload_0; iload_3; dup2; iaload; aload_1; iload_3; iaload; iadd; iastore; iinc 3 1; goto test
    done: return";

const VIRTUAL_CALL: &str = "static f(LT;)I
    aload_0; invokevirtual get()I HINT; ireturn
    virtual get()I
    aload_0; getfield x:I; ireturn";

fn example(pass: Pass) -> String {
    match pass {
        Pass::Fold => "static f()I\n bipush 6; bipush 7; imul; bipush 33; ishl; iconst_5; idiv; ireturn",
        Pass::ValueNumbering => "static f(II)I\n iload_0; iload_1; idiv; iload_0; iload_1; idiv; imul; ireturn",
        Pass::DeadCode => "static f(I)I\n iload_0; iload_0; imul; pop; iload_0; ireturn",
        Pass::Algebra => {
            "static f(IJ)I
            lload_1; lconst_0; lcmp; ifge other
            iconst_3; iload_0; iadd; iconst_5; isub; ireturn
            other: iload_0; iconst_3; ishl; iload_0; bipush 29; iushr; ior; ireturn"
        }
        Pass::Strength => "static f(IJ)J\n iload_0; bipush 7; idiv; bipush 9; imul; i2l; lload_1; ldc2_w 8; lrem; ladd; lreturn",
        Pass::Ranges => {
            "static f([I)V
            iconst_0; istore_1
            test: iload_1; aload_0; arraylength; if_icmpge done
            aload_0; iload_1; iload_1; iconst_4; irem; iastore; iinc 1 1; goto test
            done: return"
        }
        Pass::UnsignedCompare => {
            "static f(I)I
            iload_0; bipush 48; if_icmplt no; iload_0; bipush 57; if_icmpgt no; iconst_1; ireturn
            no: iconst_0; ireturn"
        }
        Pass::Branches => "static f(I)I\n iconst_1; ifeq end; iinc 0 1; end: iload_0; ireturn",
        Pass::IfConversion => "static f(II)I\n iload_0; ifeq end; iinc 1 5; end: iload_1; ireturn",
        Pass::Loads => {
            "static f(LT;I)I
            aload_0; iload_1; putfield x:B; aload_0; getfield y:I; aload_0; iconst_1; putfield z:I
            aload_0; getfield x:B; aload_0; getfield y:I; iadd; iadd; ireturn"
        }
        Pass::Stores => "static f(I)V\n iconst_1; putstatic x:I; iconst_2; putstatic y:I; iload_0; putstatic x:I; return",
        Pass::NullChecks => {
            "static f(LT;)I
            aload_0; instanceof T; ifeq no; aload_0; checkcast T; getfield x:I; ireturn
            no: iconst_0; ireturn"
        }
        Pass::Hoist => {
            "static f(II)I
            again: iload_0; iload_1; getstatic x:I; imul; isub; dup; istore_0; ifgt again; iload_0; ireturn"
        }
        Pass::Unroll => {
            "static f(II)I
            test: iload_0; ifle done; iload_1; iload_0; imul; istore_1; iinc 0 -2; goto test
            done: iload_1; ireturn"
        }
        Pass::Peel | Pass::Predicates | Pass::Vectorize => ADD_ARRAYS,
        Pass::Inline => {
            "static f(I)I
            from: iload_0; invokestatic g(I)I; to: ireturn
            handler: pop; iconst_m1; ireturn
            catch from to handler
            static g(I)I
            iconst_5; iload_0; idiv; ireturn"
        }
        Pass::Hierarchy => return VIRTUAL_CALL.replace("HINT", "unique"),
        Pass::TypeProfile => return VIRTUAL_CALL.replace("HINT", "seen"),
        Pass::BranchProfile => "static f(I)I\n iload_0; iflt rare never; iload_0; ireturn; rare: iload_0; ineg; ireturn",
        Pass::Escape => {
            "static f(I)I
            new T; astore_1; iload_0; ifeq skip; aload_1; iload_0; putfield x:I
            skip: iload_0; iflt end never; iinc 0 1; end: aload_1; getfield x:I; ireturn"
        }
        Pass::Locks => {
            "static f(I)I
            new T; dup; astore_1; monitorenter; iload_0; iflt end never; iinc 0 1
            end: aload_1; monitorexit; iload_0; ireturn"
        }
        Pass::Intrinsics => {
            "static f(IF)I
            iload_0; invokestatic java/lang/Integer.bitCount(I)I; fload_1; invokestatic java/lang/Float.floatToIntBits(F)I
            invokestatic java/lang/Math.max(II)I; ireturn"
        }
    }
    .into()
}

/// Everything is checked and printed, and nothing depends on the host.
fn options() -> CompileOptions {
    let features = CpuFeatures {
        popcnt: false,
        lzcnt: false,
        bmi: false,
        avx2: false,
    };
    CompileOptions {
        verify: Lanes::ALL,
        check_allocation: true,
        print_ir: true,
        features,
        ..CompileOptions::default()
    }
}

fn compile_with(
    compiler: &mut Compiler,
    text: &str,
    options: &CompileOptions,
) -> (CompiledCode, Report) {
    let task = Task {
        method: FIRST,
        tier: Tier::Optimized,
        osr: None,
    };
    let mut report = Report::default();
    let code = compiler.compile(task, &mut Listing::parse(text), options, &mut report);
    (
        code.unwrap_or_else(|bailout| panic!("{bailout}\n{}", report.listing)),
        report,
    )
}

fn report(text: &str, options: &CompileOptions) -> Report {
    compile_with(&mut Compiler::default(), text, options).1
}

fn rewrites(report: &Report) -> u32 {
    Pass::ALL
        .iter()
        .map(|&pass| report.rewrites.get(pass))
        .sum()
}

#[test]
fn each_pass_matches_its_snapshot() {
    for &pass in Pass::ALL {
        let report = report(&example(pass), &options());
        assert!(
            report.rewrites.get(pass) > 0,
            "{} does not fire:\n{}",
            pass.name(),
            report.listing
        );
        let stages: Vec<&str> = report.listing.split("== ").skip(1).collect();
        let heading = format!(
            "IR after {}\n",
            if pass == Pass::Locks {
                Pass::Escape
            } else {
                pass
            }
            .name()
        );
        // A pass without a stage of its own works during translation.
        let stage = stages
            .iter()
            .position(|stage| stage.contains(&heading))
            .unwrap_or(0);
        insta::assert_snapshot!(
            pass.name(),
            stages[stage.saturating_sub(1)..=stage].join("\n")
        );
    }
}

#[test]
fn each_pass_can_be_switched_off() {
    for &pass in Pass::ALL {
        let options = CompileOptions {
            disabled_passes: [pass].into_iter().collect(),
            ..options()
        };
        assert_eq!(
            report(&example(pass), &options).rewrites.get(pass),
            0,
            "{}",
            pass.name()
        );
    }
}

#[test]
fn the_graph_is_right_after_any_number_of_rewrites() {
    for text in Pass::ALL.iter().map(|&pass| example(pass)) {
        for limit in 0..=rewrites(&report(&text, &options())) {
            let options = CompileOptions {
                rewrite_limit: Some(limit),
                print_ir: false,
                ..options()
            };
            assert_eq!(rewrites(&report(&text, &options)), limit, "{text}");
        }
    }
}

#[test]
fn control_bytes_overrule_heuristics() {
    let fired = |pass: Pass, byte: u8| {
        report(
            &example(pass),
            &CompileOptions {
                control: vec![byte; 8],
                ..options()
            },
        )
        .rewrites
        .get(pass)
    };
    for pass in [Pass::Inline, Pass::Peel, Pass::Unroll, Pass::IfConversion] {
        assert_eq!((fired(pass, 0), fired(pass, 7)), (0, 1), "{}", pass.name());
    }
}

#[test]
fn a_speculation_that_has_failed_is_not_made_again() {
    for (pass, site) in [
        (Pass::BranchProfile, "never"),
        (Pass::TypeProfile, "seen"),
        (Pass::Predicates, "test: iload_3"),
    ] {
        let text = example(pass).replace(site, &format!("{site} trapped"));
        assert_eq!(
            report(&text, &options()).rewrites.get(pass),
            0,
            "{}",
            pass.name()
        );
    }
}

#[test]
fn a_loop_that_reads_what_it_has_just_written_is_not_vectorized() {
    let shifting = |offset: i32| {
        let text = format!(
            "static f([III)V
            test: iload_1; iload_2; if_icmpge done
            aload_0; iload_1; aload_0; iload_1; bipush {offset}; iadd; iaload; iconst_1; iadd; iastore; iinc 1 1; goto test
            done: return"
        );
        report(&text, &options()).rewrites.get(Pass::Vectorize)
    };
    assert_eq!([-4, -3, -1, 0, 1].map(shifting), [1, 0, 0, 1, 1]);
}

#[test]
fn a_load_sees_a_store_past_many_branches_unless_one_of_them_writes_there() {
    let forwarded = |last_written: &str| {
        let mut text = "static f(I)I\n iload_0; putstatic x:I\n".to_owned();
        for (index, field) in ["y"; 19].into_iter().chain([last_written]).enumerate() {
            text += &format!(
                "iload_0; bipush {index}; iand; ifeq skip{index}; iconst_1; putstatic {field}:I; skip{index}: nop\n"
            );
        }
        report(&(text + "getstatic x:I; ireturn"), &options())
            .rewrites
            .get(Pass::Loads)
    };
    assert_eq!(["y", "x"].map(forwarded), [1, 0]);
}

#[test]
fn a_stage_limit_keeps_the_stages_up_to_it() {
    let all = report(ADD_ARRAYS, &options()).stages;
    for (count, &(stage, _)) in (1..).zip(&all) {
        assert_eq!(
            report(
                ADD_ARRAYS,
                &CompileOptions {
                    stage_limit: Some(stage),
                    ..options()
                }
            )
            .stages,
            all[..count]
        );
    }
}

#[test]
fn a_reused_compiler_must_give_the_same_code_as_a_fresh_one() {
    let mut reused = Compiler::default();
    let options = CompileOptions {
        check_reuse: true,
        ..options()
    };
    for &pass in Pass::ALL {
        compile_with(&mut reused, &example(pass), &options);
    }
    crate::x64::asm!(reused.assembler; nop);
    let task = Task {
        method: FIRST,
        tier: Tier::Baseline,
        osr: None,
    };
    let refusal = reused
        .compile(
            task,
            &mut Listing::parse(ADD_ARRAYS),
            &options,
            &mut Report::default(),
        )
        .unwrap_err();
    assert!(
        refusal
            .to_string()
            .contains("a reused compiler gives `0h  nop`"),
        "{refusal}"
    );
}
