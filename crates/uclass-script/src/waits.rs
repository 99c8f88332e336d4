//! A function that waits goes on as a [`Task`] of its object, and is saved under the same rules.

use std::sync::{Arc, OnceLock};

use mlua::Value;
use uclass_actor::{ObjWorldExt, Task, TaskHandle, WorldTaskExt};
use uclass_core::extend::{Access, WeakValue};
use uclass_core::{Obj, Object, Objects};

use crate::ScriptError;
use crate::datum::{Datum, Place, handle};
use crate::error::Call;
use crate::machine::{Coroutine, Entry, Machine, Outcome, Yielded};
use crate::scope::{Answer, Journal, Run, Scope};
use crate::vm::Vm;

/// Starts the task that carries on a function which has come to its first wait.
pub(crate) fn suspend(
    vm: &Arc<Vm>,
    mut store: Access<'_>,
    run: Run,
    yielded: Yielded,
) -> Result<(), Box<ScriptError>> {
    let stack = yielded.stack.clone();
    let fail = |message: &str| Box::new(ScriptError::new(message, stack.clone()));
    let (Some(objects), Some(Call { file, line, .. })) = (store.objects_mut(), stack.first())
    else {
        return Err(fail("nothing can wait here"));
    };
    let (object, own_handle) = (run.object, Arc::new(OnceLock::new()));
    let is_expendable = run.extras.as_ref().is_some_and(|extras| extras.is_expendable);
    // Its own last step has destroyed the object, so it ends here, as a task would.
    if !object.is_valid(objects) {
        return Ok(());
    }
    let function = Suspended {
        vm: Arc::clone(vm),
        run,
        first_object: object,
        handle: Arc::clone(&own_handle),
        stand_in: None,
    };
    let carry_on = |task| function.carry_on(task, yielded);
    let started = object.world(objects).start_script_task(objects, object, (file, *line), carry_on);
    let task = *own_handle.get_or_init(|| started.as_ref().copied().unwrap_or_default());
    is_expendable.then(|| task.expendable(objects));
    started.map(drop).map_err(|error| fail(&error.to_string()))
}

struct Suspended {
    vm: Arc<Vm>,
    run: Run,
    /// The handle that the function has as `self`.
    first_object: Obj,
    /// Set once the task has come to its first wait.
    handle: Arc<OnceLock<TaskHandle>>,
    stand_in: Option<(String, Vec<WeakValue>)>,
}

impl Suspended {
    async fn carry_on(mut self, task: Task<Object>, mut yielded: Yielded) {
        loop {
            let Yielded { coroutine, values, stack } = yielded;
            stack.first().inspect(|call| task.set_script_line(&call.file, call.line));
            self.run.extras().held.trim();
            let answer = self.wait(&task, &values).await;
            match self.step(&task, coroutine, answer) {
                Some(next) => yielded = next,
                None => return,
            }
        }
    }

    /// Carries out what the prelude has yielded, and gives what that is to return.
    async fn wait(&mut self, task: &Task<Object>, request: &[Value]) -> Value {
        let request = Vec::from_iter(
            request.iter().map(|part| Datum::from_lua(&self.vm, part).unwrap_or_default()),
        );
        let Some((Datum::Text(kind), details)) = request.split_first() else { return Value::Nil };
        match (kind.as_str(), details) {
            ("time", &[Datum::Number(seconds)]) => task.wait(seconds as f32).await,
            ("frame", []) => return Value::Number(task.next_frame().await.into()),
            ("event", [Datum::Place(Place { object, path }), limit]) => {
                let source = Some(handle(*object)).filter(|&source| source != self.first_object);
                let event = task.event_at(source.unwrap_or(self.run.object), path.clone());
                let heard = match *limit {
                    Datum::Number(seconds) => task.within(seconds as f32, event).await,
                    _ => Some(event.await),
                };
                let is_heard = heard.is_some();
                self.run.extras().heard = heard;
                return Value::Boolean(is_heard);
            }
            _ => {
                if let Some((name, arguments)) = self.run.extras().stand_in.take() {
                    task.stand_in_as(self.run.origin.class, &name, arguments.clone());
                    self.stand_in = Some((name, arguments));
                }
            }
        }
        Value::Nil
    }

    /// Runs the function to its next wait, unless it ends first.
    fn step(
        &mut self,
        task: &Task<Object>,
        coroutine: Coroutine,
        answer: Value,
    ) -> Option<Yielded> {
        let (mut waiting, mut next) = (Some((coroutine, answer)), None);
        let answers: Vec<Answer> = task.with(|this| {
            let object = this.handle();
            next =
                waiting.take().and_then(|waiting| self.play(this.objects_mut(), object, waiting));
            match std::mem::take(&mut self.run.extras().journal) {
                Journal::Recording(answers) => answers,
                _ => Vec::new(),
            }
        });
        // A task that is catching up gives the saved result, and does not call the closure.
        let Some((coroutine, answer)) = waiting else { return next };
        self.run.extras().journal = Journal::Replaying(answers.into_iter());
        let scope = &mut Scope::new(&self.vm, None, &mut self.run);
        let outcome = Machine::resume(scope, Entry::Suspended(coroutine), &[answer]);
        match (outcome, std::mem::take(&mut self.run.extras().journal)) {
            (Outcome::Yielded(next), Journal::Replaying(rest)) if rest.len() == 0 => Some(*next),
            _ => {
                self.start_over(task);
                None
            }
        }
    }

    fn play(
        &mut self,
        objects: &mut Objects,
        object: Obj,
        (coroutine, answer): (Coroutine, Value),
    ) -> Option<Yielded> {
        self.run.object = object;
        let extras = self.run.extras();
        extras.former_object = Some(self.first_object).filter(|&first| first != object);
        if self.stand_in.is_some() {
            extras.journal = Journal::Recording(Vec::new());
        }
        let store = Some(Access::Exclusive(objects));
        let scope = &mut Scope::new(&self.vm, store, &mut self.run);
        let outcome = Machine::resume(scope, Entry::Suspended(coroutine), &[answer]);
        if self.run.extras().is_expendable {
            self.handle.get().map(|task| task.expendable(objects));
        }
        match outcome {
            Outcome::Returned(_) => None,
            Outcome::Yielded(next) => Some(*next),
            Outcome::Failed(mut error) => {
                error.object = objects.path(object).unwrap_or_default();
                let text = self.vm.errors.lock().note(*error);
                tracing::error!(target: "uclass::script", "{text}");
                None
            }
        }
    }

    /// For a restored function that a patch has changed: its stand-in starts it from the top.
    fn start_over(&self, task: &Task<Object>) {
        let Some((name, arguments)) = &self.stand_in else { return };
        // No saved step has a `bool` for its result, so the task stops catching up and runs this.
        task.with(|this| {
            let (object, objects) = (this.handle(), this.objects_mut());
            let arguments = Vec::from_iter(arguments.iter().map(|own| own.to_value(objects)));
            objects.call_function_as(self.run.origin.class, object, name, &arguments).is_ok()
        });
    }
}
