import { Monitor, Moon, Sun } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import { Choice } from '../ui/choice.tsx';

const KEY = 'gatework.theme';
const { dataset } = document.documentElement;
dataset.theme = localStorage.getItem(KEY) ?? 'system';

export function ThemeChoice(): ReactNode {
  const [theme, setTheme] = useState(dataset.theme ?? 'system');
  return (
    <Choice
      label="Theme"
      value={theme}
      options={[
        ['system', <Monitor key="system" role="img" aria-label="System theme" />],
        ['light', <Sun key="light" role="img" aria-label="Light theme" />],
        ['dark', <Moon key="dark" role="img" aria-label="Dark theme" />],
      ]}
      onChange={(chosen) => {
        localStorage.setItem(KEY, chosen);
        dataset.theme = chosen;
        setTheme(chosen);
      }}
    />
  );
}
