//! Runs the steps of `tests/scenario/scenario.json`, and prints a line for each, which `check.py` there compares.

use std::collections::HashMap;
use std::ops::ControlFlow;

use recsys::{Answer, Answers, Engine, Event, Json, Request, Result, Value, json};

fn text(value: &Value) -> &str {
    value.as_str().expect("a string")
}

fn number(value: &Value) -> f64 {
    value.as_f64().expect("a number")
}

fn whole(value: &Value) -> u64 {
    value.as_u64().expect("a whole number")
}

fn list(value: &Value) -> std::slice::Iter<'_, Value> {
    value.as_array().expect("an array").iter()
}

fn ids(value: &Value) -> impl Iterator<Item = &str> {
    list(value).map(text)
}

fn rows(value: &Value) -> impl Iterator<Item = (&str, &Value)> {
    list(value).map(|row| (text(&row["id"]), &row["attributes"]))
}

fn event(fields: &Value) -> Event<'_> {
    fields.as_object().expect("an event").iter().fold(Event::new(), |event, (key, value)| match key.as_str() {
        "user" => event.user(text(value)),
        "session" => event.session(text(value)),
        "item" => event.item(text(value)),
        "type" => event.event_type(text(value)),
        "text" => event.text(text(value)),
        "context" => event.context(value),
        "source" => event.source(text(value)),
        "sequence" => event.sequence(whole(value)),
        "time" => event.time(number(value)),
        "value" => event.value(number(value)),
        "rating" => event.rating(number(value)),
        "untimed" => event.untimed(),
        _ => panic!("an event has no {key}"),
    })
}

fn request(fields: &Value) -> Request<'_> {
    fields.as_object().expect("a request").iter().fold(Request::new(), |request, (key, value)| match key.as_str() {
        "user" => request.user(text(value)),
        "session" => request.session(text(value)),
        "history" => request.history(ids(value)),
        "similar_to" => request.similar_to(ids(value)),
        "candidates" => request.candidates(ids(value)),
        "exclude" => request.exclude(ids(value)),
        "count" => request.count(whole(value) as usize),
        "offset" => request.offset(whole(value) as usize),
        "time" => request.time(number(value)),
        "seed" => request.seed(whole(value)),
        "context" => request.context(value),
        "rules" => request.rules(value),
        _ => panic!("a request has no {key}"),
    })
}

fn answer(answer: &Answer) -> Value {
    let items = answer.iter().map(|item| {
        let mut fields = json!({"item": item.id(), "score": item.score(), "source": item.source()});
        if let Some(explanation) = item.explanation() {
            fields["explanation"] = explanation;
        }
        fields
    });
    json!({
        "items": items.collect::<Value>(),
        "slot": answer.slot(),
        "model_version": answer.model_version(),
        "unknown_ids": answer.unknown_ids(),
    })
}

fn answers(answers: &Answers) -> Value {
    answers.iter().map(answer).collect()
}

#[derive(Default)]
struct Runner {
    engines: HashMap<String, Engine>,
    exported: Vec<u8>,
}

impl Runner {
    fn run(&mut self, step: &Value) -> Result<Value> {
        let name = step["engine"].as_str().unwrap_or("main");
        let options = step.get("options").map_or(Json::from(()), Json::from);
        let path = step["path"].as_str();
        let slot = step["slot"].as_str().unwrap_or("default");
        let engine = || &self.engines[name];
        Ok(match text(&step["call"]) {
            "version" => recsys::version()?.into(),
            "open" => {
                let opened = match path {
                    Some(path) => Engine::open(path, options)?,
                    None => Engine::in_memory(options)?,
                };
                self.engines.insert(name.to_owned(), opened);
                Value::Null
            }
            "close" => {
                self.engines.remove(name);
                Value::Null
            }
            "configure" => engine().configure(&step["changes"])?.into(),
            "refresh" => engine().refresh()?.into(),
            "describe" => engine().describe()?,
            "add_events" => engine().add_events(list(&step["events"]).map(event))?.into(),
            "import" => {
                let mut import = engine().import(options)?;
                for batch in list(&step["batches"]) {
                    import.append(list(batch).map(event))?;
                }
                if step["abort"] == true { Value::Null } else { import.commit()? }
            }
            "put_items" => engine().put_items(rows(&step["rows"]))?.into(),
            "put_users" => engine().put_users(rows(&step["rows"]))?.into(),
            "remove_items" => engine().remove_items(ids(&step["items"]))?,
            "merge_users" => engine().merge_users(ids(&step["users"]), text(&step["into"]))?,
            "forget_users" => engine().forget_users(ids(&step["users"]))?,
            "scan" => engine().scan(options)?.collect::<Result<_>>()?,
            "backup" => engine().backup(text(&step["path"]))?.into(),
            "train" if step["cancel"] == true => engine().train_with_progress(options, |_| ControlFlow::Break(()))?,
            "train" => engine().train(options)?,
            "rollback" => engine().rollback(slot)?,
            "drop_model" => engine().drop_model(slot)?.into(),
            "export_model" => {
                match path {
                    Some(path) => engine().export_model(path, options)?,
                    None => self.exported = engine().export_model_bytes(options)?,
                }
                Value::Null
            }
            "import_model" => match path {
                Some(path) => engine().import_model(path, options)?,
                None => engine().import_model_bytes(&self.exported, options)?,
            },
            "evaluate" => engine().evaluate(step["test"].as_str().map(|test| &self.engines[test]), options)?,
            "check_rules" => engine().check_rules(&step["rules"])?,
            "recommend" => answer(&*engine().recommend(&request(&step["request"]))?),
            "predict" => answer(&*engine().predict(&request(&step["request"]))?),
            "recommend_batch" => answers(&engine().recommend_batch(list(&step["requests"]).map(request))?),
            "predict_batch" => answers(&engine().predict_batch(list(&step["requests"]).map(request))?),
            call => panic!("there is no call {call}"),
        })
    }
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let path = std::env::args_os().nth(1).ok_or("usage: scenario SCENARIO.json")?;
    let steps: Value = std::fs::read_to_string(path)?.parse()?;
    let mut runner = Runner::default();
    for step in list(&steps) {
        let line = match runner.run(step) {
            Ok(result) => json!({"ok": result}),
            Err(error) => json!({"error": {
                "status": error.status().code(),
                "key": error.key().unwrap_or_default(),
                "row": error.row().map_or(-1, |row| row as i64),
                "message": error.message(),
            }}),
        };
        println!("{line}");
    }
    Ok(())
}
