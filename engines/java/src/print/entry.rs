//! The two ways in: `run`, which a harness calls, and `main`.

use itertools::Itertools;

use super::Printer;
use crate::program::{Expr, Home, Op, Type};

/// C2 takes a method after 5,000 calls, and the compiled code should then run for a while.
const WARM_UP_CALLS: u32 = 7000;

impl Printer<'_> {
    pub(super) fn run_method(&mut self) {
        let mut statics = self.used_variables(|home| matches!(home, Home::Static(_)));
        // Constructors use the other statics, so objects come last.
        statics.sort_by_key(|&id| matches!(self.program.variable(id).ty, Type::Object(_)));
        self.text.push('\n');
        self.braces("public static long run(int n)", |printer| {
            printer.line("sum = 0;");
            statics.iter().for_each(|&id| printer.initialise(id));
            printer.program.calls.iter().for_each(|call| printer.entry_call(call));
            for group in statics.chunks(4) {
                printer.observation(group.iter().copied()).inspect(|line| printer.line(line));
            }
            printer.line(if printer.program.style.races { "return 0;" } else { "return sum;" });
        });
    }

    fn entry_call(&mut self, call: &Expr) {
        let times = if let Op::Call(id) = call.op { self.program.method(id).calls } else { 1 };
        let mut head = String::new();
        if times > 1 {
            head = format!("for (int k = n * {times}; k != (n + 1) * {times}; k++) ");
            self.input = "k";
        }
        let action = match call.ty {
            Type::Void => self.expr(call),
            // The call adds to `sum` too, so `sum` is read after it.
            ty => format!("sum = {} ^ sum", self.checksum("0", [(ty, self.expr(call))])),
        };
        self.input = "n";
        let handler = if self.program.plain_sum { "sum++" } else { "sum = Bits.hash(sum, e)" };
        self.line(&format!("{head}try {{ {action}; }} catch (RuntimeException e) {{ {handler}; }}"));
    }

    pub(super) fn main_method(&mut self) {
        let inputs = &self.program.inputs;
        let warm = match inputs.warm[..] {
            [only] => only.to_string(),
            _ => format!("new int[] {{{}}}[i % {}]", inputs.warm.iter().join(", "), inputs.warm.len()),
        };
        self.text.push('\n');
        self.braces("public static void main(String[] args)", |printer| {
            printer.line("long total = 0;");
            printer.line(&format!(
                "for (int i = 0; i < {WARM_UP_CALLS}; i++) total = total * 31 + run({warm});"
            ));
            printer.line("System.out.println(total);");
            for input in inputs.warm.iter().chain(&inputs.surprising) {
                printer.line(&format!("System.out.println(run({input}));"));
            }
            if printer.program.style.takes_arguments {
                printer.line("for (String input : args) System.out.println(run(Integer.parseInt(input)));");
            }
        });
    }
}
