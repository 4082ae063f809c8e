//! Statements.

use super::{Printer, type_name};
use crate::program::{Block, Case, Exception, Exit, Expr, Loop, LoopForm, Stmt, VariableId};

impl Printer<'_> {
    pub(super) fn block(&mut self, block: &Block) {
        block.iter().for_each(|statement| self.statement(statement));
    }

    fn statement(&mut self, statement: &Stmt) {
        match statement {
            Stmt::Eval(expr) => self.line(&format!("{};", self.expr(expr))),
            Stmt::If { condition, then, otherwise } => {
                self.clause(&format!("if ({}) {{", self.expr(condition)), then);
                if !otherwise.is_empty() {
                    self.clause("} else {", otherwise);
                }
                self.line("}");
            }
            Stmt::Loop(repeat) => self.repeat(repeat),
            Stmt::ForEach { element, array, body } => {
                let each = format!("each{}", self.depth);
                self.braces(
                    &format!("for ({} {each} : {})", type_name(element.ty), self.expr(array)),
                    |printer| {
                        printer.line(&format!("{} = {each};", printer.expr(element)));
                        printer.block(body);
                    },
                );
            }
            Stmt::Switch { on, cases } => self.braces(&format!("switch ({})", self.expr(on)), |printer| {
                cases.iter().for_each(|case| printer.case(case));
            }),
            Stmt::Try { body, catches, finally } => self.attempt(body, catches, finally),
            Stmt::Synchronized { lock, body } => {
                self.braces(&format!("synchronized ({})", self.expr(lock)), |printer| printer.block(body));
            }
            Stmt::Exit { condition, exit } => self.exit(condition, exit),
        }
    }

    fn clause(&mut self, head: &str, block: &Block) {
        self.line(head);
        self.indented(|printer| printer.block(block));
    }

    fn repeat(&mut self, repeat: &Loop) {
        let mut is_left = false;
        for statement in &repeat.body {
            statement.each(&mut |inner| {
                is_left |= matches!(inner, Stmt::Exit { exit: Exit::Break(id) | Exit::Continue(id), .. } if *id == repeat.counter);
            });
        }
        let label = if is_left { format!("{}: ", label(repeat.counter)) } else { String::new() };
        let [start, test, advance] =
            [&repeat.start, &repeat.test, &repeat.advance].map(|part| self.expr(part));
        let (head, tail) = match repeat.form {
            LoopForm::For => (format!("{label}for ({start}; {test}; {advance}) {{"), "}".to_owned()),
            LoopForm::While => (format!("{label}while ({test}) {{"), "}".to_owned()),
            LoopForm::DoWhile => (format!("{label}do {{"), format!("}} while ({test});")),
            LoopForm::Endless => {
                (format!("if ({test}) {label}for ({start}; ; {advance}) {{"), "}".to_owned())
            }
        };
        let is_while = matches!(repeat.form, LoopForm::While | LoopForm::DoWhile);
        if is_while {
            self.line(&format!("{start};"));
        }
        self.loops.push(repeat.counter);
        self.clause(&head, &repeat.body);
        self.loops.pop();
        if is_while {
            self.indented(|printer| printer.line(&format!("{advance};")));
        }
        self.line(&tail);
    }

    fn case(&mut self, case: &Case) {
        let head =
            case.label.as_ref().map_or("default:".to_owned(), |label| format!("case {}:", self.expr(label)));
        self.clause(&head, &case.body);
        if !case.falls_through {
            self.indented(|printer| printer.line("break;"));
        }
    }

    fn attempt(&mut self, body: &Block, catches: &[(Exception, Block)], finally: &Block) {
        self.clause("try {", body);
        for (exception, handler) in catches {
            self.clause(&format!("}} catch ({exception} e{}) {{", self.depth), handler);
        }
        if catches.is_empty() || !finally.is_empty() {
            self.clause("} finally {", finally);
        }
        self.line("}");
    }

    fn exit(&mut self, condition: &Expr, exit: &Exit) {
        let head = format!("if ({})", self.expr(condition));
        match exit {
            // The reducer has moved it out of its loop.
            Exit::Break(target) | Exit::Continue(target) if !self.loops.contains(target) => {}
            Exit::Break(target) => self.line(&format!("{head} break {};", label(*target))),
            Exit::Continue(target) => self.line(&format!("{head} continue {};", label(*target))),
            Exit::Throw(exception) => self.line(&format!("{head} throw new {exception}();")),
            Exit::Return(result) => self.braces(&head, |printer| printer.leave_method(result.as_ref(), true)),
        }
    }

    pub(super) fn leave_method(&mut self, result: Option<&Expr>, early: bool) {
        self.epilogue.clone().inspect(|line| self.line(line));
        match result {
            Some(result) => self.line(&format!("return {};", self.expr(result))),
            None if early => self.line("return;"),
            None => {}
        }
    }
}

fn label(counter: VariableId) -> String {
    format!("loop{}", counter.0)
}
