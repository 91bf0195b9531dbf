import { type ComponentProps, useId } from "react";
import { useSetting } from "../app/actions";

interface FieldProps extends Omit<ComponentProps<"input">, "onChange"> {
  label: string;
  hint?: string;
  onChange?(text: string): void;
}

export function Field({ label, hint, onChange, children, ...input }: FieldProps) {
  const id = useId();
  return (
    <div className="field">
      <label htmlFor={id}>{label}</label>
      <div className="field-row">
        <input
          id={id}
          autoComplete="off"
          autoCapitalize="none"
          spellCheck={false}
          aria-describedby={hint && `${id}-hint`}
          onChange={(event) => onChange?.(event.target.value)}
          {...input}
        />
        {children}
      </div>
      {hint && (
        <p className="hint" id={`${id}-hint`}>
          {hint}
        </p>
      )}
    </div>
  );
}

interface CheckboxProps {
  label: string;
  checked: boolean;
  disabled?: boolean;
}

export function Checkbox({ label, onChange, ...input }: CheckboxProps & { onChange(checked: boolean): void }) {
  return (
    <label className="checkbox">
      <input type="checkbox" onChange={(event) => onChange(event.target.checked)} {...input} />
      <span>{label}</span>
    </label>
  );
}

/** A checkbox that saves as soon as it is changed. A refusal shows as `owner`'s alert. */
export function Toggle({
  owner,
  checked,
  save,
  ...checkbox
}: CheckboxProps & { owner: string; save(checked: boolean): Promise<unknown> }) {
  const [shown, change] = useSetting(owner, checked, save);
  return <Checkbox checked={shown} onChange={change} {...checkbox} />;
}
