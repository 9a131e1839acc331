//! What to tell the user about a generic instance that .NET would refuse.

use super::compile::Analysed;

pub(super) struct UnmetConstraints {
    /// Which parameters they are, and how to choose an instance.
    pub advice: String,
    /// Whether it takes a struct. Each struct gets code of its own, so no stand-in's code is real.
    pub has_no_code: bool,
}

impl UnmetConstraints {
    pub fn of(&Analysed { types, method, .. }: &Analysed) -> Option<UnmetConstraints> {
        let unmet = types.unmet_constraints(method);
        if unmet.is_empty() {
            return None;
        }
        let def = types.method(method).def()?;
        let image = types.image(def.module);
        let with_parameters = |declaration, of_method: bool| {
            let name = image.name_of(declaration).split('`').next().unwrap_or_default();
            if !unmet.iter().any(|it| it.of_method == of_method) {
                return name.to_owned();
            }
            let parameters: Vec<_> = image.generic_params(declaration).map(|it| it.name).collect();
            format!("{name}<{}>", parameters.join(","))
        };
        let class = with_parameters(image.owner_of(def.token), false);
        let pattern = format!("{class}:{}", with_parameters(def.token, true));
        let names: Vec<_> = unmet.iter().map(|it| it.name).collect();
        let advice = format!(
            "the constraints on {} are not met; choose types that meet them, in place of the \
            parameters in -m '{pattern}'",
            names.join(", ")
        );
        Some(UnmetConstraints { advice, has_no_code: unmet.iter().any(|it| it.needs_value_type) })
    }
}
