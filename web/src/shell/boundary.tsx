import { Bug } from 'lucide-react';
import { Component, type ReactNode } from 'react';
import { Empty } from '../ui/states.tsx';

interface Props {
  /** A fault is forgotten when this changes. */
  place: string;
  children: ReactNode;
}

interface State {
  error?: Error | undefined;
}

/** Keeps a page that fails to draw from taking the navigation with it. */
export class Boundary extends Component<Props, State> {
  override state: State = {};

  static getDerivedStateFromError(error: Error): State {
    return { error };
  }

  override componentDidUpdate({ place }: Props, { error }: State): void {
    if (error && place !== this.props.place) this.setState({ error: undefined });
  }

  override render(): ReactNode {
    if (!this.state.error) return this.props.children;
    const reload = (
      <button type="button" className="button" onClick={() => location.reload()}>
        Reload
      </button>
    );
    return (
      <Empty icon={Bug} title="The console could not draw this page" action={reload}>
        {this.state.error.message}
      </Empty>
    );
  }
}
