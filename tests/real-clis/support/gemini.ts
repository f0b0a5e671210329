const answer = (part) => ({
  candidates: [{ index: 0, content: { role: 'model', parts: [part] }, finishReason: 'STOP' }],
  usageMetadata: { promptTokenCount: 100, candidatesTokenCount: 20, totalTokenCount: 120 },
});

/** Satisfies the model router and the other helpers that ask on the side. */
const ASIDE = { complexity_reasoning: 'mock', complexity_score: 10, reasoning: 'mock', next_speaker: 'user' };

/** With a Google login, gemini talks to Code Assist, which wraps the same requests and answers. */
const wrapped = (url, response) => (url.includes('/v1internal') ? { response } : response);

/** The Gemini API, and gemini's tools. */
export const gemini = {
  name: 'gemini',
  setup: (url) => ({
    env: { GEMINI_API_KEY: 'dummy-gemini-key', GOOGLE_GEMINI_BASE_URL: url },
    files: {
      '.gemini/settings.json': JSON.stringify({
        security: { auth: { selectedType: 'gemini-api-key' } },
        general: { enableAutoUpdate: false, enableAutoUpdateNotification: false, maxAttempts: 1 },
        privacy: { usageStatisticsEnabled: false },
        telemetry: { enabled: false },
      }),
    },
  }),

  answerAside(url) {
    if (url.includes('/personal/'))
      return {
        ineligibleTiers: [
          {
            reasonCode: 'UNSUPPORTED_CLIENT',
            reasonMessage: 'This client is no longer supported for Gemini Code Assist for individuals.',
          },
        ],
      };
    if (url.includes(':countTokens')) return { totalTokens: 100 };
    if (url.includes(':generateContent')) return wrapped(url, answer({ text: JSON.stringify(ASIDE) }));
    return !url.includes(':stream') && { currentTier: { id: 'standard-tier' }, cloudaicompanionProject: 'mock' };
  },

  parse(body, url) {
    const { contents } = body.request ?? body;
    const parts = contents.filter(({ role }) => role === 'user').flatMap((content) => content.parts);
    const result = parts.findLast((part) => part.functionResponse)?.functionResponse.response;
    return {
      model: body.model ?? /models\/([^:]+)/.exec(url)[1],
      userTexts: parts.flatMap(({ text }) => text ?? []),
      toolOutput: result && (result.output ?? result.error),
    };
  },

  read: (path) => ({ name: 'read_file', input: { file_path: path } }),
  contentOf: (output) => output,
  write: (path, content) => ({ name: 'write_file', input: { file_path: path, content } }),
  shell: (command) => ({ name: 'run_shell_command', input: { command } }),

  errorBody: ({ status, message }) => ({ error: { code: status, message } }),

  events: ({ tool, text }, url) => [
    wrapped(url, answer(tool ? { functionCall: { name: tool.name, args: tool.input } } : { text })),
  ],
};
