//! Feeds the parser one header or `key = value` at a time.
//!
//! So a file's tokens are never all in memory, and a fault does not spread to the next statement.

use toml_parser::lexer::{Token, TokenKind};
use toml_parser::parser::{Event, RecursionGuard, ValidateWhitespace, parse_document};
use toml_parser::{Expected, ParseError, Source};

use super::Tree;
use super::build::{Builder, MAX_NESTING, too_deep};
use crate::text::position::Fault;
use crate::text::vocabulary::FILE_KEYS;

impl<'a> Tree<'a> {
    /// Reads as much of `text` as is valid TOML, and lists the faults of the rest.
    pub(in crate::text) fn parse(text: &'a str) -> (Tree<'a>, Vec<Fault>) {
        Tree::build(text, Builder::new(text, false))
    }

    /// The tree of a valid text, with its [`mentions`](Self::mentions).
    pub(in crate::text) fn parse_with_mentions(text: &'a str) -> Tree<'a> {
        Tree::build(text, Builder::new(text, true)).0
    }

    fn build(text: &'a str, mut builder: Builder<'a>) -> (Tree<'a>, Vec<Fault>) {
        let source = Source::new(text);
        let (mut tokens, mut events) = (Vec::<Token>::new(), Vec::new());
        let (mut open, mut is_header, mut has_begun) = (0_usize, false, false);
        for token in source.lex() {
            tokens.push(token);
            match token.kind() {
                TokenKind::Whitespace => continue,
                TokenKind::LeftSquareBracket if !has_begun => is_header = true,
                TokenKind::LeftSquareBracket | TokenKind::LeftCurlyBracket => open += 1,
                TokenKind::RightSquareBracket | TokenKind::RightCurlyBracket => {
                    open = open.saturating_sub(1);
                }
                TokenKind::Newline
                    if open > 0 && !is_header && !starts_entry(&text[token.span().end()..]) => {}
                TokenKind::Newline | TokenKind::Eof => {
                    let fault = parse_statement(source, &tokens, &mut events);
                    builder.statement(tokens[0].span().append(token.span()).into(), &events, fault);
                    tokens.clear();
                    (open, is_header, has_begun) = (0, false, false);
                    continue;
                }
                _ => {}
            }
            has_begun = true;
        }
        builder.finish()
    }
}

/// Whether `line` starts with a header of the format. No value can hold one, so it ends a value
/// whose bracket was never closed.
fn starts_entry(line: &str) -> bool {
    line.strip_prefix('[').is_some_and(|rest| FILE_KEYS.iter().any(|key| rest.starts_with(key)))
}

/// Fills `events`, and gives the one fault of which any others are likely to be echoes.
fn parse_statement(source: Source<'_>, tokens: &[Token], events: &mut Vec<Event>) -> Option<Fault> {
    events.clear();
    let mut validated = ValidateWhitespace::new(events, source);
    let mut guarded = RecursionGuard::new(&mut validated, MAX_NESTING as u32);
    let mut cause = None::<ParseError>;
    parse_document(tokens, &mut guarded, &mut |error: ParseError| {
        if cause.as_ref().is_none_or(|earlier| Cause::of(&error) > Cause::of(earlier)) {
            cause = Some(error);
        }
    });
    let error = cause?;
    let (span, message) = match Cause::of(&error) {
        Cause::Other => (error.unexpected(), describe(&error)),
        Cause::Unclosed => (error.context(), describe(&error)),
        Cause::TooDeep => (error.unexpected(), too_deep()),
    };
    let span = span.or(error.context()).unwrap_or(tokens[0].span());
    Some(Fault::new(span.start()..span.end(), message))
}

/// Each explains those before it, wherever in the statement they are.
#[derive(PartialEq, PartialOrd)]
enum Cause {
    Other,
    Unclosed,
    TooDeep,
}

impl Cause {
    fn of(error: &ParseError) -> Cause {
        match error.description() {
            text if text.contains("recursion") => Cause::TooDeep,
            text if text.starts_with("unclosed") => Cause::Unclosed,
            _ => Cause::Other,
        }
    }
}

pub(super) fn describe(error: &ParseError) -> String {
    let expected = error.expected().unwrap_or_default().iter().filter_map(|token| match token {
        Expected::Literal("\n") => Some("a new line".to_owned()),
        Expected::Literal(literal) => Some(format!("`{literal}`")),
        Expected::Description(description) => Some((*description).to_owned()),
        _ => None,
    });
    match expected.collect::<Vec<_>>().join(" or ") {
        expected if expected.is_empty() => error.description().to_owned(),
        expected => format!("{}; expected {expected}", error.description()),
    }
}

/// A fault for each merge conflict in `text`.
pub(in crate::text) fn conflicts(text: &str) -> Vec<Fault> {
    const MARKERS: [&str; 4] = ["<<<<<<<", "|||||||", "=======", ">>>>>>>"];
    let (mut faults, mut starts_line, mut is_inside) = (Vec::new(), true, false);
    for token in Source::new(text).lex() {
        let start = token.span().start();
        let marker =
            MARKERS.into_iter().find(|marker| starts_line && text[start..].starts_with(marker));
        if let Some(marker) = marker {
            if !is_inside || marker == MARKERS[0] {
                let message = "the file has an unresolved merge conflict; \
                               keep one side and delete the lines that mark it";
                faults.push(Fault::new(start..start + marker.len(), message));
            }
            is_inside = marker != MARKERS[3];
        }
        starts_line = token.kind() == TokenKind::Newline;
    }
    faults
}
