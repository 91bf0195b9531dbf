import { Copy } from "lucide-react";
import { DIALOG } from "../app/actions";
import { IconButton } from "../ui/Button";
import { Field } from "../ui/Fields";
import { useCopy } from "../ui/useCopy";

interface Props {
  label: string;
  copyLabel: string;
  text: string;
  autoFocus?: boolean;
}

export function Copyable({ copyLabel, text, ...field }: Props) {
  const { icon, copy } = useCopy(Copy, DIALOG, "This browser won't copy for you, so select the text and copy it.");
  return (
    <Field readOnly value={text} onFocus={({ target }) => target.select()} {...field}>
      <IconButton icon={icon} label={copyLabel} onClick={() => copy(text)} />
    </Field>
  );
}
