//! `u2.jar`: its HTTP server, which runs on the phone, and the methods of its `AutomatorService`.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::{TcpListener, TcpStream};

use anyhow::{Context, Result, ensure};
use drover_android::phone::{Input, Pace};
use drover_android::ui::Point;
use serde_json::{Value, json};

use crate::client::ask;
use crate::commands::LONG_PRESS_MILLIS;
use crate::handset::Handset;

const MASK_FOCUSED: u64 = 0x02_0000;

pub(crate) fn listen(port: u16) -> Result<()> {
    let jar = std::fs::read(std::env::var("CLASSPATH")?)?;
    ensure!(jar.starts_with(b"PK"), "java.lang.ClassNotFoundException: com.wetest.uia2.Main");
    std::fs::create_dir_all("/data/local/tmp/u2")?;
    for stream in TcpListener::bind(("127.0.0.1", port))?.incoming() {
        serve(&stream?).unwrap_or_else(|error| eprintln!("{error:#}"));
    }
    Ok(())
}

fn serve(mut stream: &TcpStream) -> Result<()> {
    let mut reader = BufReader::new(stream);
    let head: Vec<_> =
        reader.by_ref().lines().map_while(Result::ok).take_while(|line| !line.is_empty()).collect();
    let length =
        head.iter().find_map(|line| line.to_lowercase().strip_prefix("content-length: ")?.parse().ok());
    let body = std::io::read_to_string(reader.take(length.unwrap_or(0)))?;
    let answer = match head.first().context("no request")?.split(' ').collect::<Vec<_>>()[..] {
        ["GET", "/ping", _] => "pong".to_owned(),
        ["POST", "/jsonrpc/0", _] => ask(&["rpc", &body])?,
        ref other => return crate::unknown(other),
    };
    Ok(stream.write_all(
        format!("HTTP/1.1 200 OK \r\nContent-Length: {}\r\n\r\n{answer}", answer.len()).as_bytes(),
    )?)
}

impl Handset {
    pub(crate) fn rpc(&mut self, request: &str) -> Result<String> {
        let request: Value = serde_json::from_str(request)?;
        let params = request["params"].as_array().context("no params")?;
        let mut answer = json!({ "jsonrpc": "2.0", "id": request["id"] });
        match self.call(request["method"].as_str().unwrap_or_default(), params) {
            Ok(result) => answer["result"] = result,
            Err(error) => answer["error"] = json!({ "code": -32001, "message": format!("{error:#}") }),
        }
        Ok(answer.to_string())
    }

    fn call(&mut self, method: &str, params: &[Value]) -> Result<Value> {
        let number = |value: &Value| value.as_i64().map(|number| number as i32);
        let numbers: Vec<_> = params.iter().map_while(number).collect();
        let point = |point: &Value| {
            anyhow::Ok(Point(number(&point["x"]).context("x")?, number(&point["y"]).context("y")?))
        };
        let is_focus = |selector: &Value| {
            selector["focused"] == true
                && selector["mask"].as_u64().is_some_and(|mask| mask & MASK_FOCUSED != 0)
        };
        match (method, params, &numbers[..]) {
            ("ping", [], _) => return Ok("pong".into()),
            ("waitForIdle", _, [_]) => return self.settle(Pace::Settled).map(|()| Value::Null),
            ("dumpWindowHierarchy", [Value::Bool(false), Value::Number(_)], _) => {
                return self.settle(Pace::Hurried).map(|()| self.dump(true).into());
            }
            ("click", _, &[x, y, millis]) if millis > LONG_PRESS_MILLIS => {
                self.send(Input::LongPress { points: vec![Point(x, y)] })
            }
            ("click", _, &[x, y] | &[x, y, _]) => self.send(Input::Tap { points: vec![Point(x, y)] }),
            ("swipe", _, &[x, y, to_x, to_y, _]) => {
                self.send(Input::Swipe { points: [Point(x, y), Point(to_x, to_y)] })
            }
            ("gesture", [Value::Object(_), first, second, _, _, Value::Number(_)], _) => {
                self.send(Input::Tap { points: vec![point(first)?, point(second)?] })
            }
            ("pressKeyCode", _, &[key]) => self.key(key),
            ("waitForExists", [selector, Value::Number(_)], _) if is_focus(selector) => Ok(()),
            ("setText", [selector, Value::String(text)], _) if is_focus(selector) => {
                self.edit(|typed| text.clone_into(typed))
            }
            _ => crate::unknown(&[method]),
        }?;
        Ok(true.into())
    }
}
