const answer = (part) => ({
  candidates: [{ index: 0, content: { role: 'model', parts: [part] }, finishReason: 'STOP' }],
  usageMetadata: { promptTokenCount: 100, candidatesTokenCount: 20, totalTokenCount: 120 },
});

/** Satisfies the model router and the other helpers that ask on the side. */
const ASIDE = { complexity_reasoning: 'mock', complexity_score: 10, reasoning: 'mock', next_speaker: 'user' };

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
    if (url.includes(':countTokens')) return { totalTokens: 100 };
    return url.includes(':generateContent') && answer({ text: JSON.stringify(ASIDE) });
  },

  parse({ contents }, url) {
    const parts = contents.filter(({ role }) => role === 'user').flatMap((content) => content.parts);
    const result = parts.findLast((part) => part.functionResponse)?.functionResponse.response;
    return {
      model: /models\/([^:]+)/.exec(url)[1],
      userTexts: parts.flatMap(({ text }) => text ?? []),
      toolOutput: result && (result.output ?? result.error),
    };
  },

  read: (path) => ({ name: 'read_file', input: { file_path: path } }),
  contentOf: (output) => output,
  write: (path, content) => ({ name: 'write_file', input: { file_path: path, content } }),
  shell: (command) => ({ name: 'run_shell_command', input: { command } }),

  errorBody: ({ status, message }) => ({ error: { code: status, message } }),

  events: ({ tool, text }) => [answer(tool ? { functionCall: { name: tool.name, args: tool.input } } : { text })],
};
