//! What a client sends to a server. No call reaches an actor that the client does not own, the
//! server reports no error of its own, and another client still comes to match it.

#![no_main]

use uclass_fuzz::net::{BYSTANDER, SUBJECT, Session, Tampering};

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    let (mut session, mut up) = (Session::new(&[SUBJECT, BYSTANDER]), Tampering::new(input));
    session.play(&mut up, &mut Tampering::none());
    session.assert_converges(BYSTANDER);
    if !up.has_forged() {
        session.assert_converges(SUBJECT);
    }
    session.end();
});
