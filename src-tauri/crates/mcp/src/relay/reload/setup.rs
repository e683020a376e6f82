//! What a client has set up with its server, so that another process can be brought to that state.

use std::collections::BTreeMap;

use serde_json::Value;
use serde_json::value::RawValue;

use crate::{Envelope, RawObject};

/// A list that a server offers.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct List {
    method: &'static str,
    /// In the result.
    key: &'static str,
    /// Its name among the capabilities, and in the notification that it has changed.
    pub family: &'static str,
}

const LISTS: [List; 4] = [
    List { method: "tools/list", key: "tools", family: "tools" },
    List { method: "prompts/list", key: "prompts", family: "prompts" },
    List { method: "resources/list", key: "resources", family: "resources" },
    List { method: "resources/templates/list", key: "resourceTemplates", family: "resources" },
];

#[derive(Clone)]
pub struct Request {
    pub method: String,
    pub params: Option<Box<RawValue>>,
}

impl Request {
    pub fn of(message: &Envelope) -> Self {
        let method = message.method.clone().unwrap_or_default();
        // A call's arguments may be large, and are never sent again.
        let params = message.body.filter(|_| method != "tools/call").map(ToOwned::to_owned);
        Self { method, params }
    }

    pub fn param(&self, key: &str) -> Option<Value> {
        RawObject::members_of(self.params.as_ref()?).get::<Value>(key).filter(|it| !it.is_null())
    }

    pub fn is_greeting(&self) -> bool {
        matches!(&*self.method, "initialize" | "server/discover")
    }

    pub fn is_subscription(&self) -> bool {
        self.method == "subscriptions/listen"
    }

    fn first_page_of(&self) -> Option<List> {
        let list = LISTS.into_iter().find(|list| list.method == self.method)?;
        self.param("cursor").is_none().then_some(list)
    }
}

#[derive(Default)]
pub struct Setup {
    pub greeting: Option<Request>,
    pub is_initialized: bool,
    log_level: Option<Request>,
    /// By the resource's address.
    subscriptions: BTreeMap<String, Request>,
    /// How the client asked for each, and what it got. None where it may not have the whole list.
    lists: BTreeMap<List, (Request, Option<Value>)>,
}

impl Setup {
    /// `result` is None where the client got an error.
    pub fn note(&mut self, request: Request, result: Option<&Envelope>) {
        if let Some(list) = request.first_page_of() {
            self.lists.insert(list, (request, result.and_then(|it| whole(list, it))));
            return;
        }
        if result.is_none() {
            return;
        }
        let uri = request.param("uri").unwrap_or_default().to_string();
        match &*request.method {
            _ if request.is_greeting() => self.greeting = Some(request),
            "logging/setLevel" => self.log_level = Some(request),
            "resources/subscribe" => drop(self.subscriptions.insert(uri, request)),
            "resources/unsubscribe" => drop(self.subscriptions.remove(&uri)),
            _ => {}
        }
    }

    /// What a new process is sent after the greeting.
    pub fn requests(&self) -> Vec<Request> {
        let lists = self.lists.values().map(|(request, _)| request);
        self.log_level.iter().chain(self.subscriptions.values()).chain(lists).cloned().collect()
    }

    /// The list that a new process's answer is, if the client may have another.
    pub fn changed_list(&mut self, request: &Request, answer: &Envelope) -> Option<List> {
        let list = request.first_page_of()?;
        let (_, known) = self.lists.get_mut(&list)?;
        let now = whole(list, answer);
        let is_same = now.is_some() && now == *known;
        *known = now;
        (!is_same).then_some(list)
    }
}

fn whole(list: List, result: &Envelope) -> Option<Value> {
    result.get(list.key).filter(|_| result.get::<String>("nextCursor").is_none())
}

/// A client heeds a changed list only from a server that has said that it may change. Gives the
/// greeting's answer with that said, and the lists that lacked it.
pub fn with_changing_lists(answer: &[u8]) -> Option<(String, Vec<&'static str>)> {
    let message: RawObject = serde_json::from_slice(answer).ok()?;
    let result: RawObject = message.get("result")?;
    let mut capabilities: RawObject = result.get("capabilities")?;
    let mut lacking = Vec::new();
    for List { family, .. } in LISTS {
        if let Some(offer) = capabilities.get::<RawObject>(family)
            && offer.get("listChanged") != Some(true)
        {
            capabilities = capabilities.with(family, &offer.with("listChanged", &true));
            lacking.push(family);
        }
    }
    let result = result.with("capabilities", &capabilities);
    (!lacking.is_empty()).then(|| (message.with("result", &result).to_line(), lacking))
}
