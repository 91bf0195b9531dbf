import { Component, type ReactNode } from "react";
import { Button } from "../ui/Button";

export const Logo = () => <img className="logo" src="/favicon.svg" alt="" />;

export function Splash({ unreachable }: { unreachable: boolean }) {
  return (
    <div className="splash" aria-busy>
      <Logo />
      {unreachable && (
        <>
          <h1>Hearth can't be reached</h1>
          <p role="status">Reconnecting…</p>
        </>
      )}
    </div>
  );
}

export class CrashScreen extends Component<{ children: ReactNode }> {
  state = { crashed: false };

  static getDerivedStateFromError = () => ({ crashed: true });

  render() {
    if (!this.state.crashed) return this.props.children;
    return (
      <main className="splash">
        <Logo />
        <h1>Something went wrong</h1>
        <p>Your drafts are safe. Reload to carry on.</p>
        <Button tone="accent" onClick={() => location.reload()}>
          Reload
        </Button>
      </main>
    );
  }
}
