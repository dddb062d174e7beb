import { existsSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { chromium } from 'playwright-core';

/** `CHROMIUM`, or else the first on the `PATH`. */
export const CHROMIUM =
  process.env.CHROMIUM ??
  ['chromium', 'chromium-browser', 'google-chrome']
    .flatMap((name) => process.env.PATH.split(delimiter).map((folder) => join(folder, name)))
    .find(existsSync);

/**
 * On Linux, Chromium encodes a download's file name in the locale's character set. In the default `C` locale that is ASCII,
 * and a name with any other character is replaced by `download`.
 */
const UTF8_LOCALE = { LC_ALL: 'C.UTF-8' };

export const launchBrowser = () =>
  chromium.launch({
    executablePath: CHROMIUM,
    args: ['--disable-gpu', '--disable-quic'],
    env: { ...process.env, ...UTF8_LOCALE },
  });
