use uclass_core::__private::Plain;

const ASSERTED: Plain<String> = Plain { is_copy: true, of: std::marker::PhantomData };

fn main() {}
