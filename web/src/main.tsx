import './styles/base.css';
import './styles/controls.css';
import './styles/layout.css';
import { QueryClientProvider } from '@tanstack/react-query';
import { StrictMode } from 'react';
import { createRoot } from 'react-dom/client';
import { HashRouter } from 'react-router';
import { queryClient } from './api/queries.ts';
import { watchForTokens } from './api/session.ts';
import { App } from './shell/app.tsx';

watchForTokens(() => queryClient.clear());

createRoot(document.getElementById('root') as HTMLElement).render(
  <StrictMode>
    <QueryClientProvider client={queryClient}>
      {/* Controls show what the address holds, so a change to it must be drawn at once. */}
      <HashRouter useTransitions={false}>
        <App />
      </HashRouter>
    </QueryClientProvider>
  </StrictMode>,
);
