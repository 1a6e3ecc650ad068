//! The playground: one component holds the model, and plain functions draw each part of it.

mod command;
pub mod controls;
mod exports;
mod header;
mod notices;
mod page;
mod panels;
mod rest;
mod side;
mod tabs;

pub use page::Page;

use crate::dom;
use crate::model::focus::Selection;
use crate::model::{MAX_EDITED_BYTES, Model, Msg, Save, gallery, link};
use gloo::timers::callback::Timeout;
use rest::{REST, Rest};
use wasm_bindgen::prelude::*;
use web_sys::{Element, HtmlElement};
use yew::AppHandle;
use yew::prelude::*;

/// How long a slice of a long log may keep the page busy.
const SLICE_MS: f64 = 30.0;
/// Time for the browser to draw, and for the next key to come, before a long command is planned.
const PAUSE_MS: u32 = 150;
const SLICES_PER_DRAWING: u32 = 4;

#[wasm_bindgen]
extern "C" {
    /// What `www/playground.js` does for the page.
    #[derive(Clone, PartialEq)]
    pub type Host;
    /// Keeps the state in the address, or else as JSON in the history entry.
    #[wasm_bindgen(method)]
    fn save(this: &Host, fragment: Option<String>, json: Option<String>, push: bool);
    /// The page's own address with this fragment.
    #[wasm_bindgen(method)]
    pub fn address(this: &Host, fragment: &str) -> String;
    #[wasm_bindgen(method)]
    fn download(this: &Host, name: &str, text: &str);
    #[wasm_bindgen(method, js_name = pickFile)]
    fn pick_file(this: &Host, as_machine: bool);
    #[wasm_bindgen(method, js_name = toggleTheme)]
    fn toggle_theme(this: &Host);
}

/// The running page, as `www/playground.js` sees it. It is not part of the JavaScript API.
#[wasm_bindgen]
pub struct Playground(AppHandle<App>);

/// Draws the playground in place of what `root` holds.
#[wasm_bindgen(js_name = startPlayground)]
pub fn start_playground(root: Element, host: Host) -> Playground {
    console_error_panic_hook::set_once();
    Playground(yew::Renderer::with_root_and_props(root, Props { host }).render())
}

#[wasm_bindgen]
impl Playground {
    /// Switches on the panels that the first plan does without. Their code must have loaded.
    #[wasm_bindgen(js_name = addRest)]
    pub fn add_rest(&self) {
        self.0.send_message(Event::Loaded(&REST));
    }

    /// Opens what the address holds, or the JSON that `Host::save` was given in its place.
    pub fn open(&self, fragment: &str, json: Option<String>) {
        self.0.send_message(Msg::Open(match json {
            Some(json) => link::from_json(&json),
            None if fragment.is_empty() => Ok(gallery::OPENING.state()),
            None => link::decode(fragment),
        }));
    }

    /// The rest must have loaded.
    #[wasm_bindgen(js_name = loadFile)]
    pub fn load_file(&self, name: String, bytes: Vec<u8>, as_machine: bool) {
        let load = move |model: &mut Model| model.load(&name, &bytes, as_machine);
        self.0.send_message(Event::File(Box::new(load)));
    }

    /// Takes a pasted text that is too long for the command box, and says whether it did.
    pub fn paste(&self, text: String) -> bool {
        let is_long = text.len() > MAX_EDITED_BYTES;
        self.0.send_message_batch(Vec::from_iter(is_long.then_some(Msg::Text(text).into())));
        is_long
    }

    /// Puts back what the command box held before a reload.
    pub fn retype(&self, text: String) {
        self.0.send_message(Msg::Typed(text, 0));
    }

    pub fn alert(&self, message: String) {
        self.0.send_message(Msg::Alert(Some(message)));
    }

    /// Takes the keys that work anywhere on the page, and says whether this was one.
    pub fn press(&self, event: KeyboardEvent) -> bool {
        let field = dom::control(&event);
        let has_own_undo = field.id() != "command" && field.matches("input, textarea") == Ok(true);
        let undoes = (event.ctrl_key() || event.meta_key()) && !has_own_undo;
        let msg = match event.key().as_str() {
            "z" | "Z" if undoes && !event.shift_key() => Msg::Undo,
            "z" | "Z" | "y" if undoes => Msg::Redo,
            "Escape" => Msg::Batch(vec![
                Msg::Select(Selection::None),
                Msg::field("menu", ""),
                Msg::field("sheet", ""),
            ]),
            _ => return false,
        };
        self.0.send_message(msg);
        true
    }
}

#[derive(PartialEq, Properties)]
pub struct Props {
    host: Host,
}

pub enum Event {
    User(Box<Msg>),
    /// The timer in [`App::later`] has run out.
    Timer,
    /// A closure, so that the code that reads files can be part of the rest.
    File(Box<dyn FnOnce(&mut Model)>),
    Loaded(&'static Rest),
}

impl From<Msg> for Event {
    fn from(msg: Msg) -> Event {
        Event::User(Box::new(msg))
    }
}

pub struct App {
    model: Model,
    send: Callback<Msg>,
    root: NodeRef,
    /// Runs what need not hold up the drawing: the rest of a long log, and saving.
    later: Option<Timeout>,
    slices: u32,
    rest: Option<&'static Rest>,
}

impl Component for App {
    type Message = Event;
    type Properties = Props;

    fn create(cx: &Context<Self>) -> App {
        let model = Model::new(gallery::OPENING.state());
        App {
            model,
            send: cx.link().callback(Event::from),
            root: NodeRef::default(),
            later: None,
            slices: 0,
            rest: None,
        }
    }

    fn update(&mut self, cx: &Context<Self>, event: Event) -> bool {
        let is_timer = matches!(event, Event::Timer);
        let was_busy = self.model.listing.progress().is_some();
        match event {
            Event::User(msg) => self.model.update(*msg),
            Event::Timer => self.plan_a_slice(),
            Event::File(load) => load(&mut self.model),
            Event::Loaded(rest) => (self.rest, self.model.completer) = (Some(rest), rest.completer),
        }
        // Keystrokes are saved once they are drawn, and other changes at once.
        if is_timer || self.model.unsaved == Some(Save::Push) {
            self.save(&cx.props().host);
        }
        let link = cx.link().clone();
        let can_save = self.model.unsaved.is_some() && self.rest.is_some();
        let is_behind = can_save || self.model.listing.progress().is_some();
        let pause = if self.model.listing.is_yet_to_start() { PAUSE_MS } else { 0 };
        self.later =
            is_behind.then(|| Timeout::new(pause, move || link.send_message(Event::Timer)));
        self.slices = self.slices.wrapping_add(1);
        !is_timer || was_busy && (!is_behind || self.slices.is_multiple_of(SLICES_PER_DRAWING))
    }

    fn rendered(&mut self, _: &Context<Self>, _: bool) {
        let root = self.root.cast::<Element>();
        if self.model.completion.is_some() {
            command::place_completion(root.clone());
        }
        let wanted = self.model.focus_request.take();
        let find = |id: &str| root?.query_selector(&format!("#{id}")).ok()?;
        if let Some(element) = wanted.and_then(find) {
            let _ = element.unchecked_ref::<HtmlElement>().focus();
        }
    }

    fn view(&self, cx: &Context<Self>) -> Html {
        let page =
            &Page { model: &self.model, send: &self.send, host: &cx.props().host, rest: self.rest };
        html! {
            <div class="app" ref={&self.root}>
                {header::view(page)}
                <main>
                    <section class="ask" aria-label="Command and settings">
                        {command::view(page)}
                        {controls::view(page)}
                    </section>
                    <div class="result">
                        {notices::view(page)}
                        {tabs::view(page)}
                    </div>
                    {side::view(page)}
                </main>
            </div>
        }
    }
}

impl App {
    fn save(&mut self, host: &Host) {
        if let Some(rest) = self.rest
            && let Some(how) = self.model.unsaved.take()
        {
            let fragment = (rest.link)(&self.model.state);
            let json = fragment.is_none().then(|| (rest.json)(&self.model.state));
            host.save(fragment, json, how == Save::Push);
        }
    }

    fn plan_a_slice(&mut self) {
        let end = js_sys::Date::now() + SLICE_MS;
        while self.model.work() && js_sys::Date::now() < end {}
    }
}
