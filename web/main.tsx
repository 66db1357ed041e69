import { QueryClientProvider } from '@tanstack/react-query';
import { StrictMode } from 'react';
import { createRoot } from 'react-dom/client';
import { Router } from 'wouter';
import { basePath } from './api/client.js';
import { queryClient } from './api/queries.js';
import { App } from './app/App.js';
import { applyTheme } from './app/theme.js';
import '@fontsource-variable/inter/wght.css';
import './styles/base.css';
import './styles/controls.css';
import './styles/layout.css';
import './styles/screens.css';

applyTheme();
createRoot(document.getElementById('root') as HTMLElement).render(
  <StrictMode>
    <QueryClientProvider client={queryClient}>
      <Router base={basePath}>
        <App />
      </Router>
    </QueryClientProvider>
  </StrictMode>,
);
