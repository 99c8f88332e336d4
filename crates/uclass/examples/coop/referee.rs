//! Runs a server and its clients as processes, and compares what they end up with.

use std::io::{BufRead, BufReader};
use std::path::Path;
use std::process::{Child, Command, Stdio};
use std::sync::mpsc::{self, Sender};
use std::{env, fs, thread};

use uclass::net::Listing;

use crate::Result;
use crate::args::Args;
use crate::frames::Frames;
use crate::game::FIRST_ROOM_CLEARED;

pub fn run(args: &Args) -> Result {
    let folder = tempfile::tempdir()?;
    play(args, folder.path())?;
    let matching = compare(folder.path())?;
    println!("{matching} of {} clients match the server", args.clients);
    if matching == args.clients { Ok(()) } else { Err("replication has failed".into()) }
}

/// Returns when all processes have ended well, or as soon as one has not.
fn play(args: &Args, folder: &Path) -> Result {
    let (printer, printed) = mpsc::channel();
    let start = |number: usize| {
        let (name, role) = match number {
            0 => ("server".into(), "--serve"),
            _ => (format!("client {number}"), "--join"),
        };
        let mut command = Command::new(env::current_exe()?);
        command.args([role, "--clients", &args.clients.to_string()]);
        command.args(["--loss", &args.loss.to_string()]);
        command.args(["--seed", &args.seed.wrapping_add(number as u64).to_string()]);
        command.arg("--invitation").arg(folder.join("invitation")).arg("--listings").arg(folder);
        Process::start(name, command, printer.clone())
    };

    let (mut frames, mut processes) = (Frames::start(), vec![start(0)?]);
    while !all_have_ended(&mut processes)? {
        for (name, line) in printed.try_iter() {
            println!("{name:<9} | {line}");
            // The last client is late: it finds a level that play has changed, and one just come.
            let due = match &*line {
                FIRST_ROOM_CLEARED => args.clients,
                _ => (args.clients - 1).max(1),
            };
            while processes.len() <= due {
                processes.push(start(processes.len())?);
            }
        }
        frames.wait()?;
    }
    drop(printer);
    printed.iter().for_each(|(name, line)| println!("{name:<9} | {line}"));
    Ok(())
}

pub fn all_have_ended(processes: &mut [Process]) -> Result<bool> {
    let mut all = true;
    for Process { name, child } in processes {
        match child.try_wait()? {
            Some(status) if !status.success() => {
                return Err(format!("{name} has failed ({status})").into());
            }
            status => all &= status.is_some(),
        }
    }
    Ok(all)
}

/// Counts the clients whose listing is what the server has listed for them, and prints where the
/// others differ.
pub fn compare(folder: &Path) -> Result<usize> {
    let read = |path: &Path| -> Result<Listing> { Ok(fs::read_to_string(path)?.parse()?) };
    let mut matching = 0;
    for entry in fs::read_dir(folder)? {
        let path = entry?.path();
        if path.extension().is_none_or(|side| side != "client") {
            continue;
        }
        let expected = read(&path.with_extension("server"))?;
        let differences = expected.differences(&read(&path)?);
        println!("Compared {} values of a client: {} differ.", expected.len(), differences.len());
        differences.iter().for_each(|difference| println!("  {difference}"));
        matching += usize::from(differences.is_empty());
    }
    Ok(matching)
}

/// A child process, which ends when this is dropped.
pub struct Process {
    name: String,
    child: Child,
}

impl Process {
    /// Each line that the process prints goes to `printer`, with the name.
    pub fn start(
        name: String,
        mut command: Command,
        printer: Sender<(String, String)>,
    ) -> Result<Process> {
        let mut child = command.stdin(Stdio::null()).stdout(Stdio::piped()).spawn()?;
        let output = BufReader::new(child.stdout.take().expect("the output is piped"));
        let (process, mut lines) =
            (Process { name: name.clone(), child }, output.lines().map_while(|line| line.ok()));
        thread::spawn(move || lines.try_for_each(|line| printer.send((name.clone(), line))));
        Ok(process)
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        // Killing fails only if it has ended already.
        _ = self.child.kill();
        _ = self.child.wait();
    }
}
