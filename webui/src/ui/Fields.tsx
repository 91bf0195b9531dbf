import { Eye, EyeOff } from "lucide-react";
import { type ComponentProps, useId, useState } from "react";
import { useSetting } from "../app/actions";
import { IconButton } from "./Button";

interface FieldProps extends Omit<ComponentProps<"input">, "onChange"> {
  label: string;
  hint?: string;
  onChange?(text: string): void;
}

export function Field({ label, hint, onChange, type, children, ...input }: FieldProps) {
  const [revealed, setRevealed] = useState(false);
  const id = useId();
  return (
    <div className="field">
      <label htmlFor={id}>{label}</label>
      <div className="field-row">
        <input
          id={id}
          type={revealed ? "text" : type}
          autoComplete="off"
          autoCapitalize="none"
          spellCheck={false}
          aria-describedby={hint && `${id}-hint`}
          onChange={(event) => onChange?.(event.target.value)}
          {...input}
        />
        {type === "password" && !input.readOnly && (
          <IconButton
            icon={revealed ? EyeOff : Eye}
            label="Show what you typed"
            aria-pressed={revealed}
            onClick={() => setRevealed(!revealed)}
          />
        )}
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

interface SelectProps {
  label: string;
  hint?: string;
  value: number;
  options: [value: number, label: string][];
  onChange(value: number): void;
}

export function Select({ label, hint, value, options, onChange }: SelectProps) {
  const id = useId();
  return (
    <div className="field">
      <label htmlFor={id}>{label}</label>
      <select
        id={id}
        value={value}
        aria-describedby={hint && `${id}-hint`}
        onChange={({ target }) => onChange(Number(target.value))}
      >
        {options.map(([option, text]) => (
          <option key={option} value={option}>
            {text}
          </option>
        ))}
      </select>
      {hint && (
        <p className="hint" id={`${id}-hint`}>
          {hint}
        </p>
      )}
    </div>
  );
}

/** A field for a sentence or a name in any script, as opposed to an identifier. */
export const ProseField = (props: FieldProps) => <Field dir="auto" autoCapitalize="sentences" spellCheck {...props} />;

export function Switch({ label, on, onChange }: { label: string; on: boolean; onChange(on: boolean): void }) {
  return (
    <button type="button" className="switch" role="switch" aria-checked={on} onClick={() => onChange(!on)}>
      {label}
    </button>
  );
}

interface CheckboxProps {
  label: string;
  checked: boolean;
  disabled?: boolean;
  /** Says what follows from changing it. */
  hint?: string;
}

export function Checkbox({ label, hint, onChange, ...input }: CheckboxProps & { onChange(checked: boolean): void }) {
  const hintId = useId();
  return (
    <div>
      <label className="checkbox">
        <input
          type="checkbox"
          aria-describedby={hint && hintId}
          onChange={(event) => onChange(event.target.checked)}
          {...input}
        />
        <span>{label}</span>
      </label>
      {hint && (
        <p className="hint" id={hintId}>
          {hint}
        </p>
      )}
    </div>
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
