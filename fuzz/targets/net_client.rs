//! What a server sends to a client. Its store stays usable, and if datagrams were only lost and
//! repeated, it comes to match the server.

#![no_main]

use uclass_fuzz::net::{SUBJECT, Session, Tampering};

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    let (mut session, mut down) = (Session::new(&[SUBJECT]), Tampering::new(input));
    session.play(&mut Tampering::none(), &mut down);
    if !down.has_forged() {
        session.assert_converges(SUBJECT);
    }
    session.end();
});
