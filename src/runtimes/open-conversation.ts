import { openDirect } from './direct.ts';
import type { Conversation, ConversationOptions } from './runtime.ts';

export async function openConversation(options: ConversationOptions): Promise<Conversation> {
  const { agent, gateway, holder, thread } = options;
  switch (agent.runtime) {
    case 'direct':
      return openDirect(options);
    case 'managed':
      return (await import('./managed/conversation.ts')).openManaged(options);
    case 'claude-code':
      // A process is not started for an agent that can make no call, unless it has a reply to act on.
      if (thread.state.paid.length === 0)
        await gateway.openPass(holder).requireRoom({ model: agent.model, max_tokens: agent.maxTokens, messages: [] });
      // The Agent SDK takes a good part of a second to load.
      return (await import('./claude-code.ts')).openClaudeCode(options);
  }
}
