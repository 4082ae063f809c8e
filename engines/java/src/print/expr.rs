//! Expressions, with only the parentheses that Java needs.

use itertools::Itertools;

use super::{Printer, class_name, type_name};
use crate::program::{BinaryOp, Expr, Literal, MethodKind, Op, Primitive, Type};

/// How tightly an expression binds.
type Precedence = u8;
const ASSIGNMENT: Precedence = 0;
const CONDITIONAL: Precedence = 1;
const PREFIX: Precedence = 12;
const POSTFIX: Precedence = 13;

fn precedence(op: BinaryOp) -> Precedence {
    use BinaryOp::*;
    match op {
        OrElse => 2,
        AndThen => 3,
        Or => 4,
        Xor => 5,
        And => 6,
        Equal | NotEqual => 7,
        Less | AtMost | Greater | AtLeast => 8,
        ShiftLeft | ShiftRight | ShiftRightUnsigned => 9,
        Add | Subtract => 10,
        Multiply | Divide | Remainder => 11,
    }
}

impl Printer<'_> {
    pub(super) fn expr(&self, expr: &Expr) -> String {
        self.bound(expr).0
    }

    fn operand(&self, expr: &Expr, least: Precedence) -> String {
        let (text, precedence) = self.bound(expr);
        if precedence < least { format!("({text})") } else { text }
    }

    fn bound(&self, expr: &Expr) -> (String, Precedence) {
        let operand = |index: usize, least| self.operand(&expr.operands[index], least);
        let list = |operands: &[Expr]| operands.iter().map(|operand| self.expr(operand)).join(", ");
        match &expr.op {
            Op::Literal(value) => {
                let text = literal(value, expr.ty);
                let precedence = if text.starts_with(['-', '(']) { PREFIX } else { POSTFIX };
                (text, precedence)
            }
            Op::Input => (self.input.to_owned(), POSTFIX),
            Op::Name(ty) => (type_name(*ty), POSTFIX),
            Op::This => ("this".to_owned(), POSTFIX),
            Op::Variable(id) => (self.qualified_name(*id), POSTFIX),
            Op::Field(id) => (format!("{}.{}", operand(0, POSTFIX), self.variable_name(*id)), POSTFIX),
            Op::Element => (format!("{}[{}]", operand(0, POSTFIX), operand(1, ASSIGNMENT)), POSTFIX),
            Op::Unary(op) => (format!("{op}{}", operand(0, POSTFIX)), PREFIX),
            Op::Binary(op) => {
                let own = precedence(*op);
                (format!("{} {op} {}", operand(0, own), operand(1, own + 1)), own)
            }
            Op::Conditional => {
                let [condition, then, otherwise] = [0, 1, 2].map(|index| operand(index, CONDITIONAL + 1));
                (format!("{condition} ? {then} : {otherwise}"), CONDITIONAL)
            }
            Op::Cast => (format!("({}) {}", type_name(expr.ty), operand(0, PREFIX)), PREFIX),
            Op::Assign(op) => {
                let op = op.map_or(String::new(), |op| op.to_string());
                (format!("{} {op}= {}", operand(0, POSTFIX), operand(1, ASSIGNMENT)), ASSIGNMENT)
            }
            Op::Step { up, prefix } => {
                let (op, place) = (if *up { "++" } else { "--" }, operand(0, POSTFIX));
                (if *prefix { format!("{op}{place}") } else { format!("{place}{op}") }, PREFIX)
            }
            Op::Call(id) if self.program.method(*id).kind == MethodKind::Static => {
                (format!("{}({})", self.method_name(*id), list(&expr.operands)), POSTFIX)
            }
            Op::Call(id) => (
                format!("{}.{}({})", operand(0, POSTFIX), self.method_name(*id), list(&expr.operands[1..])),
                POSTFIX,
            ),
            Op::New(class) => (format!("new {}({})", class_name(*class), list(&expr.operands)), POSTFIX),
            Op::NewArray(lengths) => {
                let element = lengths.iter().fold(expr.ty, |ty, _| ty.indexed());
                // Not `POSTFIX`: an index after it would be read as one more dimension.
                (format!("new {}[{}]", type_name(element), lengths.iter().join("][")), PREFIX)
            }
            Op::InstanceOf(class) => {
                // Through `Object`, since javac refuses a test that the operand's own class rules out.
                (
                    format!("(Object) {} instanceof {}", operand(0, POSTFIX), class_name(*class)),
                    precedence(BinaryOp::Less),
                )
            }
            Op::Concatenate => {
                let parts = expr.operands.iter().map(|part| self.operand(part, PREFIX));
                (std::iter::once("\"\"".to_owned()).chain(parts).join(" + "), precedence(BinaryOp::Add))
            }
            Op::Library(template) => {
                let mut pieces = template.split('$');
                let mut text = pieces.next().unwrap_or_default().to_owned();
                for piece in pieces {
                    let (index, rest) = (usize::from(piece.as_bytes()[0] - b'0'), &piece[1..]);
                    let is_argument =
                        text.trim_end().ends_with([',', '(', '{']) && rest.starts_with([',', ')', '}']);
                    text += &operand(index, if is_argument { ASSIGNMENT } else { POSTFIX });
                    text += rest;
                }
                (text, POSTFIX)
            }
        }
    }
}

fn literal(value: &Literal, ty: Type) -> String {
    match (value, ty) {
        (Literal::Integer(value), Type::BOOLEAN) => (*value != 0).to_string(),
        (Literal::Integer(value), Type::INT) => value.to_string(),
        (Literal::Integer(value), Type::Primitive(Primitive::Long)) => format!("{value}L"),
        (Literal::Integer(value), _) => format!("({}) {value}", type_name(ty)),
        (Literal::Real(bits), Type::Primitive(Primitive::Float)) => {
            let value = f64::from_bits(*bits) as f32;
            special_real("Float", value.into()).unwrap_or_else(|| format!("{value:?}f"))
        }
        (Literal::Real(bits), _) => {
            let value = f64::from_bits(*bits);
            special_real("Double", value).unwrap_or_else(|| format!("{value:?}"))
        }
        (Literal::Text(text), _) => format!("\"{text}\""),
        (Literal::Null, _) => format!("({}) null", type_name(ty)),
    }
}

fn special_real(class: &str, value: f64) -> Option<String> {
    let name = match value {
        f64::INFINITY => "POSITIVE_INFINITY",
        f64::NEG_INFINITY => "NEGATIVE_INFINITY",
        _ if value.is_nan() => "NaN",
        _ => return None,
    };
    Some(format!("{class}.{name}"))
}
