//! One way to set options, which is that of `bsp_tree::BuildOptions`: start from a default, and
//! chain a method for each choice.

/// Gives a struct of options a method for each field listed, named as the field is. Where the field
/// is an `Option`, the method takes a bare value too.
macro_rules! setters {
    ($options:ty { $($field:ident: $value:ty),* $(,)? }) => {
        impl $options {
            $(
                #[doc = concat!("Sets [`", stringify!($field), "`](#structfield.", stringify!($field), ").")]
                #[must_use]
                pub fn $field(mut self, $field: $value) -> Self {
                    self.$field = $field.into();
                    self
                }
            )*
        }
    };
}

pub(crate) use setters;
